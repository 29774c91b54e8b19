#pragma once

#include <optional>
#include <vector>

#include "ingest/batch_unwinder.h"
#include "ingest/counter_deltas.h"
#include "ingest/deferred_samples.h"
#include "ingest/depth_gauge.h"
#include "ingest/ingest.h"
#include "ingest/live_mappings.h"
#include "ingest/output_stage.h"
#include "ingest/stack_builder.h"
#include "ingest/wall/wall_stage.h"

namespace hotline::ingest {

// The stages of ingest. A sample passes them in this order:
//
//   track    follows threads, mappings and losses, and so knows whose sample it is
//   unwind   gives it its stack, with a runtime's functions woven in, and holds it back if that
//            comes in a later record
//   derive   decides what it counts for: its labels, and one sample for each metric
//   wall     in a wall-clock run, weighs it, and adds the time that its thread was not running
//   output   hands it to the sinks
//
// They are declared last to first, since each is given the next. All that they are given must
// outlive them. Any may throw Malformed. `runtimes` is null where none are read.

class DeriveStage {
 public:
  DeriveStage(const records::RunDescription& run, const records::Decoder& decoder,
              const binary::ModuleTable& modules, Notices& notices, profile::SampleDeriver* deriver,
              WallStage* wall, const OutputStage& next);

  // `fields` are those of `sample`, to be changed for each metric.
  void take(profile::Sample& sample, records::SampleRecord& fields);

 private:
  struct Meaning {
    profile::MetricIndex metric = 0;
    const char* core_type = nullptr;
  };

  void pass_on(profile::Sample& sample) const;

  std::vector<Meaning> meanings_;  // By event.
  CounterDeltas counters_;
  Notices& notices_;
  profile::SampleDeriver* deriver_;  // Either may be null.
  WallStage* wall_;
  const OutputStage& next_;
  u64 unmoved_ = 0;
};

class UnwindStage {
 public:
  UnwindStage(const records::RunDescription& run, const records::Decoder& decoder,
              process::Machine& machine, binary::ModuleTable& modules, runtime::Runtimes* runtimes,
              const IngestOptions& options, DeriveStage& next);

  // Gets ready for the first records of `batch`, and returns how many: at least one.
  size_t look_ahead(records::Batch batch);
  // `index` is the record's place in that batch. Returns the sample's thread.
  const process::Thread& take(records::Record sample, size_t index);
  // For the repeats of a sample that it has taken: see repeats.h.
  void take_sum(records::Record sum, u64 samples);
  // Whether the record only describes a function, for the woven stacks that follow.
  bool takes_as_function(const records::SideBand& record);
  // Lets go of the samples that this record completes, or that nothing can complete after it.
  void release_for(const records::SideBand& record);
  void release_all() { release(deferred_.take_all(), {}); }

  void report(Notices& notices);
  void mark_modules(binary::ModuleSet& in_use) const { truncations_.mark_modules(in_use); }
  void forget(const binary::ModuleSet& retired);
  records::StackDepth stack_depth() const { return depths_.depth(); }

 private:
  void take_unwound(records::Record sample, const process::Thread& thread, UnwoundStack user);
  std::optional<Truncations::Cause> why_cut(const UnwoundStack& user, const process::Thread& thread,
                                            size_t copy_size) const;
  void release(const std::vector<ByteBuffer>& held, PackedArray<u64> deferred_chain);
  void pass_on(records::Record record, const process::Thread& thread, StackBuilder::Stack stack,
               u64 samples = 1);

  const records::RunDescription& run_;
  const records::Decoder& decoder_;
  process::Machine& machine_;
  const binary::ModuleTable& modules_;
  DeriveStage& next_;
  unwind::RuleBook rules_;
  StreamWeights streams_;
  DepthGauge depths_;
  BatchUnwinder unwinder_;
  Truncations truncations_;
  StackBuilder stacks_;
  DeferredSamples deferred_;
  records::SampleRecord fields_;
  std::vector<u8> wants_callers_;  // By event.
  bool has_stack_copies_ = false;
  bool has_lost_records_ = false;
};

class TrackStage {
 public:
  TrackStage(const records::RunDescription& run, const records::Decoder& decoder,
             process::Machine& machine, const binary::ModuleTable& modules,
             runtime::Runtimes* runtimes, Notices& notices, const OutputStage& output);

  // For any record but a sample.
  void take(const records::SideBand& record);

 private:
  void apply(const records::SideBand& record);
  void count_losses(const records::SideBand& record);
  void report_multiplexing(records::Record record);

  const records::RunDescription& run_;
  const records::Decoder& decoder_;
  process::Machine& machine_;
  runtime::Runtimes* runtimes_;
  Notices& notices_;
  const OutputStage& output_;
  std::optional<LiveMappings> live_mappings_;  // Only in a live run.
  u64 lost_records_ = 0;
  u64 lost_samples_ = 0;
  u64 throttles_ = 0;
};

}  // namespace hotline::ingest

#pragma once

#include <memory>
#include <span>

#include "binary/module_table.h"
#include "process/thread.h"
#include "profile/count.h"
#include "profile/frame.h"
#include "records/run_description.h"
#include "records/sample_record.h"
#include "records/side_band.h"

namespace hotline::profile {

// A frame together with its address in the sampled process.
struct SampledFrame {
  Frame frame;
  ProcessAddress address;
};

// A sample with its thread and stack resolved. It is valid only during the call that hands it over.
struct Sample {
  // A record that reads a group's counters gives one Sample for each counter that moved, and
  // `fields.event` and `fields.period` are that counter's.
  records::Record record;
  const records::SampleRecord& fields;
  const process::Thread& thread;
  const process::AddressSpace& kernel;
  // Innermost first. The first frame is the sampled instruction, and is always there. It may be
  // woven: see woven_stacks.h.
  std::span<const SampledFrame> stack;
  bool first_of_record = true;
  // What it counts for. The weight is `fields.period`.
  MetricIndex metric = fields.event;
  LabelSet labels;
  u8 truncation = 0;  // If the stack ends in [truncated]: why, as ingest numbers the causes.
  // Only for a sink that takes sums, it may stand for several that repeat an earlier sample.
  // `fields` then have the sum of their periods, and the time of the last.
  u64 count = 1;
  // In a live wall-clock run: how long the one wait that this is a part of has lasted so far.
  u64 wait_length = 0;

  Sample with_fields(const records::SampleRecord& other) const {
    return {record, other,  thread,     kernel, stack,      first_of_record,
            metric, labels, truncation, count,  wait_length};
  }
  // The innermost frame that is shown.
  const Frame& leaf() const { return stack[leaf_index()].frame; }
  size_t leaf_index() const {
    size_t index = 0;
    while (stack[index].frame.is_machinery && index + 1 < stack.size()) ++index;
    return index;
  }
};

// Adds to a sample what has to be worked out, before any sink gets it. `fields` are the sample's.
class SampleDeriver {
 public:
  virtual ~SampleDeriver() = default;

  virtual void derive(Sample& sample, records::SampleRecord& fields) = 0;
};

// The arguments outlive what it makes.
using DeriverMaker = std::unique_ptr<SampleDeriver> (*)(const records::RunDescription&,
                                                        const binary::ModuleTable&);

// Takes samples from ingest, in time order, on one thread.
class SampleSink {
 public:
  virtual ~SampleSink() = default;

  virtual void on_sample(const Sample& sample) = 0;

  // It only adds samples up, so repeats may come late and as one: see Sample::count.
  virtual bool takes_sums() const { return false; }

  // Every record that is not a sample, once ingest has applied it.
  virtual void on_record(const records::SideBand& /*record*/) {}
  // Whenever they have grown, before the record that says so.
  virtual void on_losses(const Losses& /*losses*/) {}

  // After each batch. A live run has one at least every tenth of a second, if only an empty one.
  virtual void on_batch_end() {}

  // In a run that retires modules: adds those that it still needs, on any thread.
  virtual void mark_modules(binary::ModuleSet& /*in_use*/) {}
};

}  // namespace hotline::profile

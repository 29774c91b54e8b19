#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ingest/skew_guard.h"
#include "ingest/stack_joiner.h"
#include "ingest/stream_weights.h"
#include "process/machine.h"
#include "records/decoder.h"
#include "records/record_source.h"
#include "runtime/runtimes.h"
#include "unwind/unwinder.h"

namespace hotline::ingest {

// Unwinds samples on all cores, ahead of their turn. That is sound between two records that change
// what is mapped where, and the result does not depend on the number of threads.
class BatchUnwinder {
 public:
  BatchUnwinder(const records::RunDescription& run, const records::Decoder& decoder,
                process::Machine& machine, const binary::ModuleTable& modules,
                const runtime::Runtimes* runtimes, const StreamWeights& streams,
                unwind::RuleBook& rules);

  // Unwinds the samples among the first records of `batch`, and returns how many records those
  // are: at least one. They must all have been applied to the machine before the next call.
  size_t unwind_start_of(records::Batch batch);

  // For the record at `index` of that batch. Nothing if it has no user state to unwind.
  std::optional<UnwoundStack> result(size_t index) const;

  StackJoiner& joiner() { return joiner_; }
  const StackJoiner& joiner() const { return joiner_; }

 private:
  struct Job {
    std::shared_ptr<const process::Process> process;  // Null if there is nothing to do.
    unwind::SampledState state;
    std::optional<records::EventIndex> suspect;  // Its event, if it may be skewed.
    std::optional<size_t> shallow_size;
    size_t copy_size = 0;  // As the event asks for it.
    i32 tid = 0;
    u64 time = 0;
    runtime::Runtime* runtime = nullptr;
    // The result, among the frames of one worker.
    u32 worker = 0;
    u32 first = 0;
    u32 count = 0;
    unwind::Ending ending = unwind::Ending::root;
    bool is_deep = false;

    unwind::GeneratedCode* generated_code() const {
      return runtime != nullptr ? runtime->generated_code() : nullptr;
    }
  };

  // Aligned so that threads do not share cache lines.
  struct alignas(128) Worker {
    unwind::Unwinder unwinder;
    std::vector<unwind::UnwoundFrame> frames;
  };

  Job job_for(records::Record record);
  void work(std::span<Job> jobs, size_t worker);
  void work_on_all();
  void cut_skewed_stacks();
  void complete_deep_stacks();
  bool is_to_be_completed(const Job& job) const;
  void replace_result(Job& job, const UnwoundStack& stack);

  const records::RunDescription& run_;
  const records::Decoder& decoder_;
  process::Machine& machine_;
  const runtime::Runtimes* runtimes_;
  const StreamWeights& streams_;
  SkewGuard skew_guard_;
  StackJoiner joiner_;
  records::SampleRecord fields_;
  std::vector<Job> jobs_;
  std::vector<Worker> workers_;
};

}  // namespace hotline::ingest

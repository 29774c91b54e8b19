#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ingest/ingest.h"
#include "ingest/truncations.h"
#include "ingest/woven_records.h"
#include "process/machine.h"
#include "profile/sample.h"
#include "runtime/runtimes.h"
#include "unwind/unwinder.h"

namespace hotline::ingest {

// Turns a sample's addresses into frames. What it returns is valid until the next call.
class StackBuilder {
 public:
  using Stack = std::span<const profile::SampledFrame>;

  StackBuilder(const records::RunDescription& run, process::Machine& machine,
               const binary::ModuleTable& modules, runtime::Runtimes* runtimes,
               unwind::RuleBook& rules, Truncations& truncations, const IngestOptions& options)
      : events_(run.events),
        machine_(machine),
        modules_(modules),
        runtimes_(runtimes),
        woven_(machine, modules),
        rules_(rules, run.architecture()),
        truncations_(truncations),
        options_(options) {}

  void add_function(Bytes description) { woven_.add_function(description); }

  // Only the sampled instruction, unless the stack is woven.
  Stack leaf(const records::SampleRecord& sample, const process::Thread& thread) {
    if (!sample.woven.empty() || runtime_of(thread) != nullptr) [[unlikely]] {
      return woven_leaf(sample, thread);
    }
    const binary::Location place = machine_.locate(thread, sample.mode, sample.ip, sample.time);
    leaf_ = {profile::Frame::at(place, sample.mode), sample.ip};
    return {&leaf_, 1};
  }

  // From the sample's call chain, or its LBR call stack. `deferred_chain` is the user part, where
  // the sample's own chain left that for later.
  Stack recorded(const records::SampleRecord& sample, const process::Thread& thread,
                 PackedArray<u64> deferred_chain);

  // The kernel's part of the chain, and then the user's frames.
  Stack unwound(const records::SampleRecord& sample, const process::Thread& thread,
                std::span<const unwind::UnwoundFrame> callers,
                std::optional<Truncations::Cause> cut);

  // Of the latest stack that was cut.
  Truncations::Cause last_cause() const { return last_cause_; }

 private:
  using Cause = Truncations::Cause;

  // What the values of a chain mean, which depends on those before them.
  struct ChainState {
    records::CpuMode mode;
    bool marked = false;  // A marker has set the mode.
    bool is_return = false;
    bool is_signal = false;
    size_t addresses = 0;
    std::optional<Cause> truncated;
  };

  void start(const records::SampleRecord& sample, const process::Thread& thread);
  // `user_frames` is how many of those to take.
  void add_chain(PackedArray<u64> chain, size_t user_frames);
  // Returns the index of the first value that it left.
  size_t add_plain_callers(PackedArray<u64> chain, size_t start);
  void add_address(ProcessAddress address);
  void add_frame(binary::Location place, ProcessAddress address, records::CpuMode mode,
                 bool is_return, bool is_signal);
  bool is_precise() const { return events_[sample_->event].attr.precise_ip != 0; }
  bool join_precise_address();
  void add_unsaved_caller();
  bool trim_stray_callers();
  bool trim_past_hidden_caller();
  std::optional<Cause> add_branch_call_stack();
  runtime::Runtime* runtime_of(const process::Thread& thread) const {
    return runtimes_ != nullptr ? runtimes_->of(*thread.process) : nullptr;
  }
  Stack woven_leaf(const records::SampleRecord& sample, const process::Thread& thread);
  void weave(std::span<const unwind::UnwoundFrame> unwound, std::optional<Cause>& cut);
  size_t size_within_limit() const;
  Stack finish(std::optional<Cause> cut, std::span<const unwind::UnwoundFrame> unwound = {});

  std::span<const records::Event> events_;
  process::Machine& machine_;
  const binary::ModuleTable& modules_;
  runtime::Runtimes* runtimes_;
  WovenReader woven_;
  unwind::Unwinder rules_;
  Truncations& truncations_;
  IngestOptions options_;

  const records::SampleRecord* sample_ = nullptr;
  const process::Thread* thread_ = nullptr;
  ChainState chain_{};
  Cause last_cause_ = Cause::unrecorded;
  // The frames after the first are the whole stack of a later moment, when the interrupt came.
  bool is_later_stack_ = false;
  profile::SampledFrame leaf_;
  std::vector<profile::SampledFrame> frames_;
};

}  // namespace hotline::ingest

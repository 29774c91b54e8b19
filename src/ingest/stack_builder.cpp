#include "ingest/stack_builder.h"

#include <algorithm>

#include "ingest/chain_marks.h"
#include "records/event_stacks.h"

namespace hotline::ingest {
namespace {

using records::CpuMode;

constexpr size_t all_frames = SIZE_MAX;
// kernel.perf_event_max_stack, unless it was changed. Recordings do not say if it was.
constexpr size_t default_kernel_limit = 127;
constexpr size_t most_branch_records = 32;

CpuMode mode_after(u64 context_marker) {
  switch (context_marker) {
    case PERF_CONTEXT_KERNEL:
      return CpuMode::kernel;
    case PERF_CONTEXT_USER:
      return CpuMode::user;
    case PERF_CONTEXT_HV:
      return CpuMode::hypervisor;
    case PERF_CONTEXT_GUEST_KERNEL:
      return CpuMode::guest_kernel;
    case PERF_CONTEXT_GUEST_USER:
      return CpuMode::guest_user;
    default:
      return CpuMode::unknown;
  }
}

}  // namespace

inline void StackBuilder::add_frame(binary::Location place, ProcessAddress address, CpuMode mode,
                                    bool is_return, bool is_signal) {
  profile::SampledFrame& added = frames_.emplace_back();
  added.frame = profile::Frame::at(place, mode, is_return, is_signal);
  added.address = address;
}

StackBuilder::Stack StackBuilder::recorded(const records::SampleRecord& sample,
                                           const process::Thread& thread,
                                           PackedArray<u64> deferred_chain) {
  start(sample, thread);
  const perf_event_attr& attr = events_[sample.event].attr;
  if ((attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0 && !sample.branches.empty()) {
    add_chain(sample.callchain, 1);
    // The CPU freezes its branch records at the sampled moment, so they need no joining.
    if (sample.mode == CpuMode::user) frames_.resize(1);
    if (sample.mode != CpuMode::user && !join_precise_address())
      return finish(Cause::precise_event);
    return finish(add_branch_call_stack());
  }

  add_chain(sample.callchain, all_frames);
  if (!deferred_chain.empty()) {
    chain_ = {.mode = CpuMode::user};
    add_chain(deferred_chain, all_frames);
  }
  if (!join_precise_address()) return finish(Cause::precise_event);
  if (chain_.truncated) return finish(chain_.truncated);
  const bool by_frame_pointers = attr.sample_max_stack != records::unlimited_chain;
  if (by_frame_pointers && !sample.user_registers.empty()) add_unsaved_caller();
  if (by_frame_pointers && trim_past_hidden_caller()) return finish(Cause::hidden_callers);
  if (options_.trim_stray_callers && trim_stray_callers()) {
    return finish(Cause::stray_frame_pointers);
  }
  const size_t limit = attr.sample_max_stack != 0 ? attr.sample_max_stack : default_kernel_limit;
  if (chain_.addresses != limit) return finish(std::nullopt);
  return finish(limit < default_kernel_limit ? Cause::chosen_depth : Cause::kernel_limit);
}

StackBuilder::Stack StackBuilder::unwound(const records::SampleRecord& sample,
                                          const process::Thread& thread,
                                          std::span<const unwind::UnwoundFrame> callers,
                                          std::optional<Cause> cut) {
  const std::span all_unwound = callers;
  start(sample, thread);
  if (sample.mode != CpuMode::user) {
    add_chain(sample.callchain, 0);
  } else if (!callers.empty()) {
    is_later_stack_ = is_precise() && callers.front().address != sample.ip;
    frames_.front().frame.is_signal = callers.front().is_signal;
    if (!is_later_stack_) callers = callers.subspan(1);
  }
  for (const unwind::UnwoundFrame& frame : callers) {
    const binary::Location place =
        frame.is_jit ? machine_.locate(thread, CpuMode::user, frame.address, sample.time)
                     : frame.location;
    add_frame(place, frame.address, CpuMode::user, frame.is_return, frame.is_signal);
  }
  if (is_later_stack_) return finish(join_precise_address() ? cut : Cause::precise_event);
  return finish(cut, all_unwound);
}

void StackBuilder::start(const records::SampleRecord& sample, const process::Thread& thread) {
  sample_ = &sample;
  thread_ = &thread;
  chain_ = {.mode = sample.mode};
  is_later_stack_ = false;
  frames_.clear();
  add_frame(machine_.locate(thread, sample.mode, sample.ip, sample.time), sample.ip, sample.mode,
            false, false);
}

[[gnu::flatten]] void StackBuilder::add_chain(PackedArray<u64> chain, size_t user_frames) {
  for (size_t next = 0; next < chain.size(); ++next) {
    if (chain_.is_return && chain_.mode == CpuMode::user && user_frames > chain.size()) {
      next = add_plain_callers(chain, next);
      if (next == chain.size()) return;
    }
    const u64 value = chain[next];
    if (value == records::deferred_context_marker) return;
    if (value >= records::first_context_marker) {
      const CpuMode mode = mode_after(value);
      chain_.is_signal = chain_.marked && mode == chain_.mode && mode == CpuMode::user;
      chain_.mode = mode;
      chain_.marked = true;
      // Each context starts with the address at which it was interrupted.
      chain_.is_return = false;
    } else if (value == truncated_address) {
      size_t markers = 0;
      while (markers < next && chain[next - markers - 1] == PERF_CONTEXT_USER) ++markers;
      chain_.truncated = Truncations::cause_numbered(markers);
      return;
    } else if (chain_.mode != CpuMode::user || user_frames-- > 0) {
      add_address(ProcessAddress(value));
    } else {
      return;
    }
  }
}

// Most of any chain is return addresses in mapped files, which need no look at the state.
size_t StackBuilder::add_plain_callers(PackedArray<u64> chain, size_t start) {
  const process::Process& process = *thread_->process;
  size_t next = start;
  for (; next < chain.size(); ++next) {
    const ProcessAddress address(chain[next]);
    if (address.value >= truncated_address) break;  // The markers are above it.
    const process::Mapping* mapping = machine_.find_mapping(process, address);
    if (mapping == nullptr || mapping->kind == binary::ModuleKind::jit) break;
    add_frame(mapping->locate(address), address, CpuMode::user, true, false);
  }
  chain_.addresses += next - start;
  return next;
}

void StackBuilder::add_address(ProcessAddress address) {
  const bool is_first = chain_.addresses++ == 0 && frames_.size() == 1;
  const bool is_same_mode = chain_.mode == sample_->mode;
  if (is_first && address != sample_->ip && is_precise()) {
    // A chain that leaves out the kernel on purpose starts with a true caller.
    is_later_stack_ = is_same_mode || sample_->mode == CpuMode::user ||
                      events_[sample_->event].attr.exclude_callchain_kernel == 0;
  }
  if (is_first && is_same_mode && !is_later_stack_) {
    frames_.front().frame.is_signal = chain_.is_signal;
  } else {
    add_frame(machine_.locate(*thread_, chain_.mode, address, sample_->time), address, chain_.mode,
              chain_.is_return, chain_.is_signal);
  }
  chain_.is_return = !chain_.is_signal;
  chain_.is_signal = false;
}

// The later stack holds the sampled function if that has not returned yet, and its callers are then
// the sample's. Otherwise they are lost, and the result is false.
bool StackBuilder::join_precise_address() {
  if (!is_later_stack_) return true;
  const auto function_of = [this](const profile::Frame& frame) {
    return std::pair(frame.module, modules_[frame.module].function_at_offset(frame.code_offset()));
  };
  const auto sampled = function_of(frames_.front().frame);
  // Where there are no symbols, no function is named wrongly by taking the first frame for it.
  const auto last = sampled.second != nullptr ? frames_.end() : frames_.begin() + 2;
  const auto same = std::find_if(frames_.begin() + 1, last, [&](const profile::SampledFrame& one) {
    return function_of(one.frame) == sampled;
  });
  const bool is_found = same != last;
  frames_.erase(frames_.begin() + 1, is_found ? same + 1 : frames_.end());
  return is_found;
}

void StackBuilder::add_unsaved_caller() {
  const auto innermost = std::ranges::find_if(
      frames_, [](const profile::SampledFrame& one) { return one.frame.mode == CpuMode::user; });
  if (innermost == frames_.end()) return;
  const std::optional<ProcessAddress> caller =
      rules_.unsaved_return_address({innermost->frame.offset, innermost->frame.module},
                                    sample_->user_registers, thread_->process->memory);
  if (!caller) return;
  const binary::Location place = machine_.locate(*thread_, CpuMode::user, *caller, sample_->time);
  frames_.insert(innermost + 1, {{place.offset, place.module, CpuMode::user, true}, *caller});
}

// In code without frame pointers the kernel follows whatever the register holds, and reports data
// as return addresses. A stray one with real callers beyond it stays, since a mapping may be lost.
bool StackBuilder::trim_stray_callers() {
  const auto is_stray = [](const profile::Frame& frame) {
    return frame.is_return && frame.mode == CpuMode::user &&
           frame.module == binary::ModuleTable::unknown;
  };
  const size_t size = frames_.size();
  while (is_stray(frames_.back().frame)) frames_.pop_back();
  return frames_.size() < size;
}

bool StackBuilder::trim_past_hidden_caller() {
  runtime::Runtime* runtime = runtime_of(*thread_);
  unwind::GeneratedCode* generated = runtime != nullptr ? runtime->generated_code() : nullptr;
  if (generated == nullptr) return false;
  const auto last = std::ranges::find_if(frames_, [&](const profile::SampledFrame& one) {
    return one.frame.mode == CpuMode::user && generated->hides_caller(one.address.value);
  });
  if (last == frames_.end()) return false;
  frames_.erase(last + 1, frames_.end());
  return true;
}

// The CPU keeps the calls that have not returned, newest first, each by its call instruction.
std::optional<Truncations::Cause> StackBuilder::add_branch_call_stack() {
  const auto add = [this](u64 address) {
    chain_ = {.mode = CpuMode::user, .addresses = 1};
    add_address(ProcessAddress(address));
  };
  const PackedArray<records::BranchEntry>& calls = sample_->branches;
  if (frames_.back().frame.mode != CpuMode::user) add(calls[0].to);
  for (const records::BranchEntry call : calls) add(call.from);

  const profile::Frame& last = frames_.back().frame;
  const bool whole =
      rules_.is_outermost({last.offset, last.module}).value_or(calls.size() < most_branch_records);
  return whole ? std::nullopt : std::optional(Cause::branch_records);
}

StackBuilder::Stack StackBuilder::woven_leaf(const records::SampleRecord& sample,
                                             const process::Thread& thread) {
  start(sample, thread);
  std::optional<Cause> cut;
  weave({}, cut);
  return frames_;
}

void StackBuilder::weave(std::span<const unwind::UnwoundFrame> unwound, std::optional<Cause>& cut) {
  if (!sample_->woven.empty() && modules_.options().runtimes) {
    const u8 cause = woven_.read(*sample_, *thread_, frames_);
    cut = cause != 0 ? std::optional(Truncations::cause_numbered(cause)) : std::nullopt;
  } else if (runtime::Runtime* runtime = runtime_of(*thread_)) {
    runtime->weave({*sample_, *thread_->process, unwound, events_[sample_->event].is_evidence},
                   frames_);
  }
}

// Machinery does not count.
size_t StackBuilder::size_within_limit() const {
  if (!options_.max_stack) return frames_.size();
  size_t left = std::max<size_t>(*options_.max_stack, 1);
  for (size_t index = 0; index < frames_.size(); ++index) {
    if (!frames_[index].frame.is_machinery && left-- == 0) return index;
  }
  return frames_.size();
}

StackBuilder::Stack StackBuilder::finish(std::optional<Cause> cut,
                                         std::span<const unwind::UnwoundFrame> unwound) {
  weave(unwound, cut);
  truncations_.count_stack(sample_->period);
  // A runtime whose own frames reach their root has marked all beyond it as machinery.
  const bool is_cut_unseen = frames_.back().frame.is_machinery;
  if (const size_t most = size_within_limit(); frames_.size() > most) {
    frames_.resize(most);
    last_cause_ = Cause::max_stack;
  } else if (cut) {
    last_cause_ = *cut;
    if (!is_cut_unseen) truncations_.count_cut(*cut, frames_.back().frame, sample_->period);
  } else {
    return frames_;
  }
  frames_.push_back({{FileOffset(truncated_address), binary::ModuleTable::truncated, CpuMode::user},
                     ProcessAddress(truncated_address)});
  frames_.back().frame.is_machinery = is_cut_unseen && last_cause_ != Cause::max_stack;
  return frames_;
}

}  // namespace hotline::ingest

#include "ingest/stack_builder.h"

namespace hotline::ingest {
namespace {

using records::CpuMode;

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

std::span<const profile::SampledFrame> StackBuilder::leaf(const records::SampleRecord& sample,
                                                          const process::Thread& thread) {
  const binary::Location location = machine_.locate(thread, sample.mode, sample.ip, sample.time);
  frames_.assign(1, {{location.offset, location.module, sample.mode}, sample.ip});
  return frames_;
}

std::span<const profile::SampledFrame> StackBuilder::whole(const records::SampleRecord& sample,
                                                           const process::Thread& thread,
                                                           PackedArray<u64> deferred_chain) {
  leaf(sample, thread);
  CpuMode mode = sample.mode;
  bool is_return = false;  // Each context starts with the address at which it was interrupted.
  const auto add = [&](u64 value) {
    if (value >= records::first_context_marker) {
      mode = mode_after(value);
      is_return = false;
      return;
    }
    const bool repeats_leaf = !is_return && frames_.size() == 1 && mode == sample.mode;
    if (!repeats_leaf) {
      const ProcessAddress address(value);
      const binary::Location location = machine_.locate(thread, mode, address, sample.time);
      frames_.push_back({{location.offset, location.module, mode, is_return}, address});
    }
    is_return = true;
  };
  for (const u64 value : sample.callchain) {
    if (value == records::deferred_context_marker) break;
    add(value);
  }
  add(PERF_CONTEXT_USER);
  for (const u64 value : deferred_chain) add(value);
  return frames_;
}

}  // namespace hotline::ingest

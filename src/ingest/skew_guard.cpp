#include "ingest/skew_guard.h"

namespace hotline::ingest {
namespace {

using unwind::CallEvidence;
using unwind::Ending;

// One can be chance, since the stack is full of the return addresses of calls that are over.
constexpr size_t calls_that_prove_a_stack = 2;
constexpr u64 stacks_for_one_tolerated_skew = 200;

}  // namespace

bool SkewGuard::suspects(const records::SampleRecord& sample) const {
  if (run_.events[sample.event].attr.precise_ip == 0 || sample.mode != records::CpuMode::user ||
      run_.architecture() != Architecture::x86_64) {
    return false;
  }
  // A chain starts with the address at which the interrupt came.
  const PackedArray<u64>& chain = sample.callchain;
  return chain.size() < 2 || chain[0] != PERF_CONTEXT_USER || chain[1] != sample.ip.value;
}

CallEvidence SkewGuard::evidence_for(const UnwoundStack& stack, size_t callee) {
  if (callee + 1 == stack.frames.size()) {
    return stack.ending == Ending::implausible ? CallEvidence::impossible : CallEvidence::possible;
  }
  const auto point_of = [](const unwind::UnwoundFrame& frame) {
    return unwind::CodePoint{frame.location.offset, frame.location.module, frame.is_return};
  };
  const unwind::UnwoundFrame& caller = stack.frames[callee + 1];
  if (!caller.is_return || caller.is_jit) return CallEvidence::possible;
  return calls_.check(point_of(caller), point_of(stack.frames[callee]));
}

void SkewGuard::learn_from(records::EventIndex event, const UnwoundStack& stack) {
  if (stack.frames.empty()) return;
  ++tallies_[event].stacks;
  if (evidence_for(stack, 0) == CallEvidence::impossible) ++tallies_[event].skewed;
}

UnwoundStack SkewGuard::cut(records::EventIndex event, const UnwoundStack& stack) {
  const Tally& tally = tallies_[event];
  const bool has_skew = tally.skewed * stacks_for_one_tolerated_skew > tally.stacks;
  size_t proven = 0;
  bool is_unbroken = true;
  for (size_t callee = 0; callee < stack.frames.size(); ++callee) {
    const CallEvidence evidence = evidence_for(stack, callee);
    const bool is_last = callee + 1 == stack.frames.size();
    if (evidence == CallEvidence::impossible ||
        (evidence == CallEvidence::possible && has_skew && !is_last)) {
      return {stack.frames.first(proven + 1), Ending::skewed};
    }
    is_unbroken &= evidence == CallEvidence::proven;
    if (is_unbroken && ++proven == calls_that_prove_a_stack) break;
  }
  return stack;
}

}  // namespace hotline::ingest

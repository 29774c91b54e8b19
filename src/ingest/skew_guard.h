#pragma once

// A precise sample mixes two moments. The CPU notes the address when the event occurs, and the
// kernel reads the stack when the interrupt arrives, tens of instructions later. If a call or a
// return came between, the stack is another function's. Unwinding then mostly fails, but sometimes
// finds a true return address in the expected place, and gives a whole stack with a wrong caller.
//
// Nothing in a sample need say that this happened, so the calls are checked against the code. An
// indirect call proves nothing either way, and is believed only of an event that shows no skew.

#include <span>
#include <vector>

#include "records/run_description.h"
#include "unwind/call_checker.h"
#include "unwind/unwinder.h"

namespace hotline::ingest {

// The user part of a stack.
struct UnwoundStack {
  std::span<const unwind::UnwoundFrame> frames;
  unwind::Ending ending = unwind::Ending::root;
  bool is_deep = false;  // See StreamWeights.
};

class SkewGuard {
 public:
  SkewGuard(const records::RunDescription& run, const binary::ModuleTable& modules)
      : run_(run), calls_(modules), tallies_(run.events.size()) {}

  // Whether the sample's registers may be of another moment than its stack copy.
  bool suspects(const records::SampleRecord& sample) const;

  // Show it many suspects before cutting any, so that the first are judged as well as the rest.
  void learn_from(records::EventIndex event, const UnwoundStack& stack);
  // The part of a suspect that can be believed.
  UnwoundStack cut(records::EventIndex event, const UnwoundStack& stack);

 private:
  struct Tally {
    u64 stacks = 0;
    u64 skewed = 0;
  };

  // For the call into `frames[callee]`.
  unwind::CallEvidence evidence_for(const UnwoundStack& stack, size_t callee);

  const records::RunDescription& run_;
  unwind::CallChecker calls_;
  std::vector<Tally> tallies_;  // By event.
};

}  // namespace hotline::ingest

#pragma once

#include <vector>

#include "analysis/attribution/landings.h"

namespace hotline::analysis {

// An instruction that some of the samples at one address were waiting for.
struct Cause {
  enum class Link : u8 {
    same_function,
    callee,  // The samples landed just after a call, and it is in the function that was called.
    // The samples landed at the function's start, and it is the call that led there. A stack knows
    // which that was, and `address` is for samples that have none.
    likely_caller,
    unknown_caller,  // The same, but `address` can only be in the function itself.
  };

  ElfAddress address;
  Link link = Link::same_function;
  double samples = 0;
};

enum class Reach { within_functions, across_calls };

// Works out which instructions caused the timer samples of one module. Any thread may ask.
class CauseFinder {
 public:
  // `functions` are in address order, and must outlive it.
  CauseFinder(const std::vector<Landings>& functions, Reach reach);

  // Their samples add up to those that landed on the instruction.
  std::vector<Cause> causes_of(const Landings& function, size_t instruction) const;

 private:
  class Inquiry;

  struct CallSite {
    ElfAddress callee;
    ElfAddress address;
    double heat = 0;
  };

  const Landings* function_starting_at(ElfAddress address) const;

  const std::vector<Landings>& functions_;
  Reach reach_;
  std::vector<CallSite> direct_calls_;    // By callee.
  std::vector<CallSite> indirect_calls_;  // Empty unless a few stand out.
};

}  // namespace hotline::analysis

#pragma once

#include <span>

#include "analysis/c2c/report.h"

namespace hotline::analysis::c2c {

// What is known of one thread's use of some bytes of a contended line.
struct Use {
  i32 tid = 0;
  sharing::ByteRange bytes;
  bool writes = false;
  double samples = 0;
  double hits = 0;  // Of watchpoints: evidence, but no cost.
  double meetings = 0;
  double overlaps = 0;
};

struct Judgement {
  Verdict verdict = Verdict::unknown;
  double false_share = 0;              // Of the line's cost, from 0 to 1.
  sharing::ByteMask truly_shared = 0;  // Written by one thread, and used by another.
};

// The order of `uses` does not matter, and one thread's use of some bytes may come in parts.
Judgement judge(std::span<const Use> uses);

}  // namespace hotline::analysis::c2c

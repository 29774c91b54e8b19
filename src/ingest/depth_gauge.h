#pragma once

#include "records/stack_depth.h"

namespace hotline::ingest {

// Says how deep stacks have been of late. It goes by spells of some tens of milliseconds, and is
// slower to leave a verdict than to reach it, since each change reprograms every thread's timers.
class DepthGauge {
 public:
  // For each sample with a large copy. `is_cut` is for one that stays cut at the end of that copy.
  void add(u64 time, bool is_deep, bool is_cut);

  records::StackDepth depth() const;

 private:
  struct Spell {
    u64 start = 0;
    u32 samples = 0;
    u32 deep = 0;
    u32 cut = 0;
  };

  Spell spell_;
  bool are_deep_ = false;
  u64 are_cut_until_ = 0;
};

}  // namespace hotline::ingest

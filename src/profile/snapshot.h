#pragma once

#include <memory>
#include <vector>

#include "binary/module_table.h"
#include "profile/branch_block.h"
#include "profile/stack_tree.h"
#include "records/run_description.h"

namespace hotline::profile {

// Whole numbers, until they fade.
struct Weight {
  double samples = 0;
  double period = 0;

  Weight& operator+=(const Weight& other) {
    samples += other.samples;
    period += other.period;
    return *this;
  }
  bool operator==(const Weight&) const = default;
};

struct Count {
  records::EventIndex event = 0;
  u32 thread = 0;  // Indexes Snapshot::threads.
  StackId stack = empty_stack;
  i32 cpu = records::SampleId::unknown;  // Known only when the profile counts by CPU.
  Weight weight;
};

// Plain tallies that never fade.
struct Tally {
  u64 samples = 0;
  u64 kernel = 0;
  u64 user = 0;
  u64 guest_kernel = 0;
  u64 guest_user = 0;
  u64 exact = 0;
  u64 lost = 0;
  u64 throttled = 0;
};

// A profile at one moment. Nothing in it changes, so any thread may read it.
struct Snapshot {
  std::shared_ptr<const records::RunDescription> run;
  std::shared_ptr<const binary::ModuleTable> modules;

  std::vector<Count> counts;      // In the order in which they were first sampled.
  std::vector<StackNode> stacks;  // Indexed by StackId.
  std::vector<process::ThreadLabel> threads;
  std::vector<BranchBlock> branch_blocks;  // Empty unless branch records carry cycles.

  Tally total;
  // Live only: since the last refresh, and how long ago that was.
  Tally recent;
  double recent_seconds = 0;

  const Frame& leaf_of(const Count& count) const { return stacks[count.stack].frame; }
  const binary::Module& module_of(const Frame& frame) const { return (*modules)[frame.module]; }
};

using SharedSnapshot = std::shared_ptr<const Snapshot>;

}  // namespace hotline::profile

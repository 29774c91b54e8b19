#pragma once

#include <optional>
#include <vector>

#include "analysis/annotation/listing.h"
#include "profile/snapshot.h"

namespace hotline::analysis {

// What branch records say about one instruction. Zero means that they say nothing.
struct InstructionTiming {
  double ipc = 0;  // Of a block that it is in.
  // Of the blocks that end with it.
  u32 mean_cycles = 0;
  u32 least_cycles = 0;
  u32 most_cycles = 0;
};

struct BlockTiming {
  std::vector<InstructionTiming> instructions;
  double average_ipc = 0;
  double coverage = 0;  // The percentage of instructions that have an IPC.
};

// Nothing unless some branch of the function was recorded with its cycles.
std::optional<BlockTiming> time_blocks(const profile::Snapshot& snapshot,
                                       const CodeListing& listing);

}  // namespace hotline::analysis

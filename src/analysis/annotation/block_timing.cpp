#include "analysis/annotation/block_timing.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace hotline::analysis {
namespace {

// All the runs that ended with one branch. They may have begun in several places, and only those
// that began earliest give the IPC, so that it is of one definite sequence of instructions.
struct RunsToBranch {
  double runs = 0;
  double cycles = 0;
  u32 least_cycles = UINT32_MAX;
  u32 most_cycles = 0;
  std::optional<InstructionIndex> earliest_start;
  const profile::BranchBlock* longest = nullptr;

  void add(const profile::BranchBlock& block, std::optional<InstructionIndex> start) {
    runs += block.runs;
    cycles += block.cycles;
    least_cycles = std::min(least_cycles, block.least_cycles);
    most_cycles = std::max(most_cycles, block.most_cycles);
    if (start && (!earliest_start || *start < *earliest_start)) {
      earliest_start = start;
      longest = &block;
    }
  }
};

std::map<InstructionIndex, RunsToBranch> runs_by_branch(const profile::Snapshot& snapshot,
                                                        const CodeListing& listing) {
  const binary::Module& module = (*snapshot.modules)[listing.function.module];
  const std::optional<FileOffset> first_byte = module.offset_of(listing.start());
  if (!first_byte) return {};
  const auto index_of = [&](FileOffset offset) {
    return listing.index_of(listing.start() + (offset - *first_byte));
  };

  std::map<InstructionIndex, RunsToBranch> branches;
  for (const profile::BranchBlock& block : snapshot.branch_blocks) {
    if (block.module != listing.function.module) continue;
    if (const std::optional<InstructionIndex> branch = index_of(block.branch)) {
      branches[*branch].add(block, block.start ? index_of(*block.start) : std::nullopt);
    }
  }
  return branches;
}

}  // namespace

std::optional<BlockTiming> time_blocks(const profile::Snapshot& snapshot,
                                       const CodeListing& listing) {
  const std::map<InstructionIndex, RunsToBranch> branches = runs_by_branch(snapshot, listing);
  if (branches.empty()) return std::nullopt;

  BlockTiming timing{std::vector<InstructionTiming>(listing.instructions.size())};
  double instructions_run = 0;
  double cycles_taken = 0;
  size_t covered = 0;
  // Where blocks overlap, an instruction takes the IPC of the one that ends first. As in perf,
  // a block that lies wholly within later ones is left out of the average.
  for (const auto& [branch, ending] : std::views::reverse(branches)) {
    InstructionTiming& last = timing.instructions[branch];
    last.mean_cycles = static_cast<u32>(ending.cycles / ending.runs + 1e-6);
    last.least_cycles = ending.least_cycles;
    last.most_cycles = ending.most_cycles;
    if (ending.longest == nullptr) continue;

    const double executed = (branch - *ending.earliest_start + 1) * ending.longest->runs;
    const size_t covered_before = covered;
    for (InstructionIndex index = *ending.earliest_start; index <= branch; ++index) {
      if (timing.instructions[index].ipc == 0) ++covered;
      timing.instructions[index].ipc = executed / ending.longest->cycles;
    }
    if (covered == covered_before) continue;
    instructions_run += executed;
    cycles_taken += ending.longest->cycles;
  }
  timing.average_ipc = cycles_taken > 0 ? instructions_run / cycles_taken : 0;
  timing.coverage =
      100.0 * static_cast<double>(covered) / static_cast<double>(listing.instructions.size());
  return timing;
}

}  // namespace hotline::analysis

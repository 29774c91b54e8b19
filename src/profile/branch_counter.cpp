#include "profile/branch_counter.h"

#include <algorithm>

namespace hotline::profile {
namespace {

const process::Mapping* mapping_of_branch(const Sample& sample, ProcessAddress address) {
  const process::Mapping* mapping = sample.thread.process->memory.find(address);
  return mapping != nullptr ? mapping : sample.kernel.find(address);
}

}  // namespace

void BranchCounter::add(const Sample& sample, const records::Event& event) {
  const PackedArray<records::BranchEntry>& branches = sample.fields.branches;
  // With a filter, other branches may have been taken between two records.
  const bool unbroken = (event.attr.branch_sample_type & PERF_SAMPLE_BRANCH_ANY) != 0;
  for (size_t index = 0; index < branches.size(); ++index) {
    const records::BranchEntry branch = branches[index];
    if (branch.cycles() == 0) continue;
    const ProcessAddress end(branch.from);
    const process::Mapping* mapping = mapping_of_branch(sample, end);
    if (mapping == nullptr) continue;

    Key key{.module = mapping->first_byte.module, .branch = mapping->locate(end).offset};
    if (unbroken && index + 1 < branches.size()) {
      const ProcessAddress start(branches[index + 1].to);
      if (start <= end && mapping->contains(start)) key.start = mapping->locate(start).offset;
    }
    add_run(key, branch.cycles());
  }
}

void BranchCounter::add_run(const Key& key, u32 cycles) {
  const auto [entry, is_new] = indexes_.try_emplace(key, blocks_.size());
  if (is_new) {
    blocks_.push_back(
        {.module = key.module, .start = key.start, .branch = key.branch, .least_cycles = cycles});
  }
  BranchBlock& block = blocks_[entry->second];
  block.runs += 1;
  block.cycles += cycles;
  block.least_cycles = std::min(block.least_cycles, cycles);
  block.most_cycles = std::max(block.most_cycles, cycles);
}

void BranchCounter::decay(double factor) {
  constexpr double fewest_runs = 0.01;
  for (BranchBlock& block : blocks_) {
    block.runs *= factor;
    block.cycles *= factor;
  }
  const auto has_faded = [](const BranchBlock& block) { return block.runs < fewest_runs; };
  if (std::erase_if(blocks_, has_faded) == 0) return;
  indexes_.clear();
  for (const BranchBlock& block : blocks_) {
    indexes_.emplace(Key{block.module, block.start, block.branch}, indexes_.size());
  }
}

}  // namespace hotline::profile

#include "profile/merging.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace hotline::profile {
namespace {

std::vector<BranchBlock> merged_blocks(std::span<const Snapshot> snapshots,
                                       const binary::SameBuilds& builds) {
  std::vector<BranchBlock> blocks;
  std::map<std::tuple<binary::ModuleId, std::optional<FileOffset>, FileOffset>, size_t> indexes;
  for (const Snapshot& part : snapshots) {
    for (BranchBlock block : part.branch_blocks) {
      if (block.start) block.start = builds({block.module, *block.start}).offset;
      const binary::Location branch = builds({block.module, block.branch});
      block.module = branch.module;
      block.branch = branch.offset;
      const auto [known, is_new] =
          indexes.try_emplace({block.module, block.start, block.branch}, blocks.size());
      if (is_new) {
        blocks.push_back(block);
        continue;
      }
      BranchBlock& sum = blocks[known->second];
      sum.runs += block.runs;
      sum.cycles += block.cycles;
      sum.least_cycles = std::min(sum.least_cycles, block.least_cycles);
      sum.most_cycles = std::max(sum.most_cycles, block.most_cycles);
    }
  }
  return blocks;
}

}  // namespace

std::vector<binary::ModuleId> modules_in(std::span<const Snapshot> snapshots) {
  std::set<binary::ModuleId> used;
  for (const Snapshot& part : snapshots) {
    for (const StackNode& node : part.all_stacks()) used.insert(node.frame.module);
  }
  return {used.begin(), used.end()};
}

Frame in_picked_build(Frame frame, const binary::SameBuilds& builds) {
  const binary::Location location = builds({frame.module, frame.offset});
  frame.module = location.module;
  frame.offset = location.offset;
  return frame;
}

Snapshot merge(std::span<const Snapshot> snapshots, const binary::SameBuilds& builds) {
  Snapshot sum{.run = snapshots.front().run,
               .modules = snapshots.front().modules,
               .derived_metrics = snapshots.front().derived_metrics};
  FlatMap<LabelSet, u32> label_indexes{{LabelSet(), 0}};
  StackTree stacks;
  for (const Snapshot& part : snapshots) {
    std::vector<StackId> new_ids(part.stacks.size(), empty_stack);
    for (StackId id = empty_stack + 1; id < part.stacks.size(); ++id) {
      const StackNode& node = part.all_stacks()[id];
      new_ids[id] = stacks.intern({in_picked_build(node.frame, builds), new_ids[node.caller]});
    }
    std::vector<u32> new_labels;
    for (const LabelSet& labels : part.label_sets) {
      const auto [entry, is_new] = label_indexes.try_emplace(labels, sum.label_sets.size());
      if (is_new) sum.label_sets.push_back(labels);
      new_labels.push_back(entry->second);
    }
    const auto renumber = [&](Count count) {
      count.thread += sum.threads.size();
      count.stack = new_ids[count.stack];
      count.labels = new_labels[count.labels];
      return count;
    };
    std::ranges::transform(part.counts, std::back_inserter(sum.counts), renumber);
    sum.timeline.append(part.timeline, renumber);
    sum.threads.insert(sum.threads.end(), part.threads.begin(), part.threads.end());
    sum.spans.insert(sum.spans.end(), part.spans.begin(), part.spans.end());
    sum.total += part.total;
    sum.elapsed += part.elapsed;
  }
  sum.start = snapshots.front().start;
  sum.set_stacks(stacks.nodes());
  sum.branch_blocks = merged_blocks(snapshots, builds);
  return sum;
}

}  // namespace hotline::profile

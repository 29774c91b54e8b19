#include "runtime/jvm/loops.h"

#include <algorithm>

namespace hotline::runtime::jvm {
namespace {

constexpr size_t most_loop_members = 128;
constexpr size_t deepest_loop_nest = 16;

struct CodeBlock {
  u64 start = 0;
  u64 end = 0;
  std::vector<u32> next;
  std::vector<u32> previous;
};

using BlockSet = std::vector<bool>;

bool starts_with_nop(Bytes code) {
  while (!code.empty() && code[0] == 0x66) code = code.subspan(1);
  return text_of(code).starts_with("\x90") || text_of(code).starts_with("\x0f\x1f");
}

// The size of `blocks` if there is none.
size_t block_at(const std::vector<CodeBlock>& blocks, u64 address) {
  const auto found = std::ranges::upper_bound(blocks, address, {}, &CodeBlock::end);
  return found != blocks.end() && found->start <= address ? found - blocks.begin() : blocks.size();
}

std::vector<CodeBlock> blocks_in(const Code& code, const std::function<bool(u64)>& never_returns) {
  using isa::x86::Transfer;
  std::vector<u64> bounds{code.start};
  std::vector<std::pair<u64, u64>> jumps;
  std::vector<u64> dead_ends;
  u64 next = code.start;
  while (const std::optional<isa::x86::Step> step = code.step_at(next)) {
    next += step->length;
    const u64 target = step->destination ? step->destination->value : 0;
    // Padding that nothing reaches must not look like a way into the loop that it aligns.
    const bool is_padding = !dead_ends.empty() && dead_ends.back() == step->address.value &&
                            starts_with_nop(code.from(step->address.value));
    const bool is_call = step->transfer == Transfer::call;
    if (!is_call && code.holds(target)) {
      jumps.emplace_back(step->address.value, target);
      bounds.insert(bounds.end(), {target, next});
    }
    if (is_padding || step->transfer == Transfer::jump || step->transfer == Transfer::leave ||
        step->stack_use == isa::x86::StackUse::trap || (is_call && never_returns(target))) {
      dead_ends.push_back(next);
      bounds.push_back(next);
    }
  }
  bounds.push_back(next);
  std::ranges::sort(bounds);
  bounds.erase(std::unique(bounds.begin(), bounds.end()), bounds.end());

  std::vector<CodeBlock> blocks;
  for (size_t index = 1; index < bounds.size() && bounds[index] <= next; ++index) {
    blocks.push_back({bounds[index - 1], bounds[index]});
  }
  const auto link = [&](size_t from, size_t to) {
    if (std::max(from, to) >= blocks.size()) return;
    blocks[from].next.push_back(to);
    blocks[to].previous.push_back(from);
  };
  for (size_t index = 0; index < blocks.size(); ++index) {
    if (!std::ranges::binary_search(dead_ends, blocks[index].end)) link(index, index + 1);
  }
  for (const auto& [from, to] : jumps) link(block_at(blocks, from), block_at(blocks, to));
  return blocks;
}

// In at least one step, and without leaving `region`.
BlockSet reached_from(const std::vector<CodeBlock>& blocks, size_t start, const BlockSet& region,
                      std::vector<u32> CodeBlock::* edges) {
  BlockSet reached(blocks.size());
  for (std::vector<size_t> open{start}; !open.empty();) {
    const CodeBlock& block = blocks[open.back()];
    open.pop_back();
    for (const u32 other : block.*edges) {
      if (!region[other] || reached[other]) continue;
      reached[other] = true;
      open.push_back(other);
    }
  }
  return reached;
}

// All cycles through a block make up its outermost loop. Without the blocks by which that is
// entered, those that remain make up the next. Empty if there is no cycle.
BlockSet innermost_loop_of(const std::vector<CodeBlock>& blocks, size_t member) {
  BlockSet loop;
  BlockSet region(blocks.size(), true);
  for (size_t depth = 0; depth < deepest_loop_nest; ++depth) {
    const BlockSet ahead = reached_from(blocks, member, region, &CodeBlock::next);
    if (!ahead[member]) break;
    region = loop = reached_from(blocks, member, ahead, &CodeBlock::previous);
    const auto is_outside = [&](u32 block) { return !loop[block]; };
    for (size_t index = 0; index < blocks.size(); ++index) {
      if (loop[index] && std::ranges::any_of(blocks[index].previous, is_outside)) {
        region[index] = false;
      }
    }
    if (region == loop) break;
  }
  return loop;
}

}  // namespace

bool Loops::Loop::holds(u64 address) const {
  const auto found = std::ranges::upper_bound(ranges, address, {}, &std::pair<u64, u64>::second);
  return found != ranges.end() && found->first <= address;
}

Loops::Loops(const Code& code, std::span<const u64> members,
             const std::function<bool(u64)>& never_returns) {
  if (members.empty() || members.size() > most_loop_members) return;
  const std::vector<CodeBlock> blocks = blocks_in(code, never_returns);
  for (const u64 member : members) {
    const size_t block = block_at(blocks, member);
    if (block == blocks.size()) continue;
    const auto add = [&](const BlockSet& inside) {
      Loop loop{member};
      for (size_t index = 0; index < inside.size(); ++index) {
        if (!inside[index]) continue;
        loop.ranges.emplace_back(blocks[index].start, blocks[index].end);
        loop.size += blocks[index].end - blocks[index].start;
      }
      if (loop.size != 0) loops_.push_back(std::move(loop));
    };
    add(innermost_loop_of(blocks, block));
    if (blocks[block].previous.size() != 1) continue;
    const BlockSet before = innermost_loop_of(blocks, blocks[block].previous.front());
    if (!before.empty() && !before[block]) add(before);
  }
  std::ranges::stable_sort(loops_, {}, &Loop::size);
}

const Loops::Loop* Loops::around(u64 address) const {
  const auto found =
      std::ranges::find_if(loops_, [&](const Loop& loop) { return loop.holds(address); });
  return found != loops_.end() ? &*found : nullptr;
}

}  // namespace hotline::runtime::jvm

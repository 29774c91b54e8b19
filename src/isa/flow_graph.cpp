#include "isa/flow_graph.h"

#include <algorithm>

namespace hotline::isa {
namespace {

using Jump = std::pair<u32, u32>;

std::optional<Operation> decode_operation(Architecture architecture, Bytes code,
                                          ElfAddress address) {
  if (!FlowGraph::can_decode(architecture)) return std::nullopt;
  return architecture == Architecture::arm64 ? decode_arm64_operation(code, address)
                                             : decode_x86_operation(architecture, code, address);
}

}  // namespace

bool FlowGraph::can_decode(Architecture architecture) {
  return architecture == Architecture::x86_64 || architecture == Architecture::x86_32 ||
         architecture == Architecture::arm64;
}

FlowGraph::FlowGraph(Architecture architecture, Bytes code, ElfAddress start) {
  operations_.reserve(code.size() / 4);
  for (size_t position = 0; position < code.size(); position += operations_.back().length) {
    const auto operation = decode_operation(architecture, code.subspan(position), start + position);
    if (!operation) break;
    operations_.push_back(*operation);
  }

  for (size_t from = 0; from < size(); ++from) {
    const Operation& operation = operations_[from];
    if (operation.flow == Flow::ret) returns_.push_back(from);
    if (!operation.is_direct && operation.flow == Flow::jump) indirect_jumps_.push_back(from);
    if (!operation.is_direct || operation.flow == Flow::call) continue;
    if (const auto to = starting_at(*operation.target())) jumps_.emplace_back(*to, from);
  }
  std::ranges::sort(jumps_);
  entries_.resize(size());
  for (const auto& [to, from] : jumps_) entries_[to] = by_jump;

  // The padding after a jump or a return never runs, so nothing falls out of it.
  bool falls = false;
  for (size_t index = 0; index < size(); ++index) {
    if (falls) entries_[index] |= from_above;
    const Operation& operation = operations_[index];
    const bool is_dead = operation.is_padding && is_switch_case(index);
    falls = !is_dead && !operation.is_trap && operation.flow != Flow::jump &&
            operation.flow != Flow::ret;
  }
}

std::optional<size_t> FlowGraph::starting_at(ElfAddress address) const {
  const auto found = std::ranges::lower_bound(operations_, address, {}, &Operation::address);
  if (found == operations_.end() || found->address != address) return std::nullopt;
  return found - operations_.begin();
}

std::optional<size_t> FlowGraph::ending_at(ElfAddress address) const {
  const auto end_of = [](const Operation& one) { return one.address + one.length; };
  const auto found = std::ranges::lower_bound(operations_, address, {}, end_of);
  if (found == operations_.end() || end_of(*found) != address) return std::nullopt;
  return found - operations_.begin();
}

std::vector<size_t> FlowGraph::predecessors(size_t index) const {
  std::vector<size_t> found;
  if ((entries_[index] & from_above) != 0) found.push_back(index - 1);
  for (const auto& [to, from] : std::ranges::equal_range(jumps_, index, {}, &Jump::first)) {
    found.push_back(from);
  }
  std::ranges::sort(found);
  return found;
}

bool FlowGraph::continues_block(size_t index) const {
  return entries_[index] == from_above && operations_[index - 1].flow == Flow::onward;
}

size_t FlowGraph::awaited(size_t index) const {
  const bool is_fused = operations_[index].flow == Flow::conditional_jump &&
                        continues_block(index) && operations_[index - 1].compares;
  return is_fused ? index - 1 : index;
}

}  // namespace hotline::isa

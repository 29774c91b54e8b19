#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "isa/operation.h"

namespace hotline::isa {

// One function's instructions, and which can run just before which. An interrupt is taken after an
// instruction has retired, so this is where the search for a timer sample's cause starts.
class FlowGraph {
 public:
  // Decodes forward from `start`, because x86 cannot be decoded backward, and ends at the first
  // bytes that are no instruction. It is empty unless it can decode the architecture.
  FlowGraph(Architecture architecture, Bytes code, ElfAddress start);
  static bool can_decode(Architecture architecture);

  size_t size() const { return operations_.size(); }
  const Operation& operator[](size_t index) const { return operations_[index]; }

  std::optional<size_t> starting_at(ElfAddress address) const;
  std::optional<size_t> ending_at(ElfAddress address) const;

  // Those that can run just before this one, in address order. Indirect jumps are not seen.
  std::vector<size_t> predecessors(size_t index) const;
  // One that has none is taken for a case of a switch, to which any indirect jump may lead.
  bool is_switch_case(size_t index) const { return index != 0 && entries_[index] == 0; }
  const std::vector<size_t>& indirect_jumps() const { return indirect_jumps_; }
  const std::vector<size_t>& returns() const { return returns_; }
  // It can be reached only from the one before it, which is no jump or call.
  bool continues_block(size_t index) const;

  // What the processor was waiting for, if this one was the last to retire. That is itself, except
  // that a compare retires as one with the branch after it.
  size_t awaited(size_t index) const;

 private:
  enum Entry : u8 { from_above = 1, by_jump = 2 };

  std::vector<Operation> operations_;
  std::vector<u8> entries_;                 // For each instruction, its Entry bits.
  std::vector<std::pair<u32, u32>> jumps_;  // (to, from), sorted.
  std::vector<size_t> indirect_jumps_;
  std::vector<size_t> returns_;
};

}  // namespace hotline::isa

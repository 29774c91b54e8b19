#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/function_ref.h"
#include "analysis/names/distinct_functions.h"
#include "binary/module_table.h"
#include "isa/disassembler.h"

namespace hotline::analysis {

// A place in CodeListing::instructions.
using InstructionIndex = u32;

struct ListedInstruction : isa::Instruction {
  // Where it jumps to, if that is within the function.
  std::optional<InstructionIndex> local_target;
  // The function that it calls or jumps out to.
  std::optional<FunctionRef> callee;
  // "puts@plt", "table+0x10". Empty where no symbol holds the address.
  std::string target_name;
  std::string data_name;
  u32 jumps_in = 0;
  u32 code_position = 0;     // Of its bytes, in CodeListing::code.
  bool leaves_copy = false;  // It jumps out of inlined code, and stays in the function around that.
};

// A function's code: the part of an annotation that never changes. Names are raw.
struct CodeListing {
  FunctionRef function;
  std::vector<const binary::Symbol*> hosts;  // The ELF functions that its instructions are in.
  std::string name;
  std::string object_name;
  std::string object_path;
  Architecture architecture = Architecture::unknown;
  ByteBuffer code;
  // At least one, in address order. Those of an inlined function have gaps between them.
  std::vector<ListedInstruction> instructions;
  u32 local_jumps = 0;
  u32 most_jumps_in = 0;
  // Its instructions stand for lines: see line_listing.h.
  bool is_only_source() const { return binary::ModuleTable::is_runtime(function.module); }

  ElfAddress start() const { return instructions.front().address; }
  Bytes bytes_of(const ListedInstruction& instruction) const {
    return Bytes(code).subspan(instruction.code_position, instruction.size);
  }
  bool follows_gap(InstructionIndex index) const {
    return index > 0 && instructions[index - 1].end() != instructions[index].address;
  }
  // The instruction that has a byte at `address`.
  std::optional<InstructionIndex> index_of(ElfAddress address) const;
};

ShownFunction shown_function(const binary::ModuleTable& modules, FunctionRef function);

// `hosts` are in address order. Throws Error, which says where the code was sought if there is
// none. `lines` is for a runtime's function.
CodeListing list_function(const binary::ModuleTable& modules, FunctionRef function,
                          std::vector<const binary::Symbol*> hosts, isa::Syntax syntax,
                          std::vector<ListedInstruction> lines = {});

// Adds the listing's function and its callees to `names`, and calls them what that does.
void tell_functions_apart(CodeListing& listing, const binary::ModuleTable& modules,
                          DistinctFunctions& names);

}  // namespace hotline::analysis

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
};

// A function's code: the part of an annotation that never changes. Names are raw.
struct CodeListing {
  FunctionRef function;
  std::string name;
  std::string object_name;
  std::string object_path;
  Architecture architecture = Architecture::unknown;
  ByteBuffer code;
  std::vector<ListedInstruction> instructions;  // At least one.
  u32 local_jumps = 0;
  u32 most_jumps_in = 0;

  ElfAddress start() const { return instructions.front().address; }
  Bytes bytes_of(const ListedInstruction& instruction) const {
    return Bytes(code).subspan(instruction.address - start(), instruction.size);
  }
  // The instruction that has a byte at `address`.
  std::optional<InstructionIndex> index_of(ElfAddress address) const;
};

// Throws Error, which says where the code was sought if there is none.
CodeListing list_function(const binary::ModuleTable& modules, FunctionRef function,
                          isa::Syntax syntax);

// Adds the listing's function and its callees to `names`, and calls them what that does.
void tell_functions_apart(CodeListing& listing, const binary::ModuleTable& modules,
                          DistinctFunctions& names);

}  // namespace hotline::analysis

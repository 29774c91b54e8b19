#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "binary/types/variables.h"
#include "isa/x86/routine.h"

namespace hotline::analysis::c2c {

// An address, as a place in a typed object.
struct TypedAddress {
  binary::Type type;
  i64 offset = 0;
  std::string name;          // Of the object, or of the pointer to it. It may have none.
  bool is_pointer = false;   // The name is a pointer's.
  bool any_element = false;  // The offset is right but for some whole array elements.
};

// An instruction in a call chain: the access itself, or a call that led to it.
struct Activation {
  const binary::Module* module = nullptr;
  binary::Variables* variables = nullptr;  // Null where there is no debug information to go by.
  std::shared_ptr<const isa::x86::Routine> routine;
  size_t step = 0;
};

// All that the code says about the address of the first instruction's memory operand, from the
// nearest evidence to the farthest. The others are its callers, innermost first.
std::vector<TypedAddress> trace_operand(std::span<const Activation> chain);

}  // namespace hotline::analysis::c2c

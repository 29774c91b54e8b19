#pragma once

#include <memory>
#include <span>
#include <vector>

#include "analysis/c2c/placement.h"
#include "binary/types/variables.h"
#include "isa/x86/address_recovery.h"

namespace hotline::analysis::c2c {

// An instruction in a call chain: the access itself, or a call that led to it.
struct Activation {
  const binary::Module* module = nullptr;
  binary::Variables* variables = nullptr;  // Null where there is no debug information to go by.
  std::shared_ptr<const isa::x86::Routine> routine;
  size_t step = 0;
  isa::x86::RoutineAt routine_at;  // For the functions that it calls.
};

// All that the code says about the address of the first instruction's memory operand, from the
// nearest evidence to the farthest. The others are its callers, innermost first.
std::vector<TypedAddress> trace_operand(std::span<const Activation> chain);
// The same for an argument of the first instruction, which is a call.
std::vector<TypedAddress> trace_argument(std::span<const Activation> chain,
                                         isa::x86::Register argument);

}  // namespace hotline::analysis::c2c

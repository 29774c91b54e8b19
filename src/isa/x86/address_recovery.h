#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "isa/x86/routine.h"

namespace hotline::isa::x86 {

// What is known of a thread at one moment.
struct MachineState {
  std::function<std::optional<u64>(Register)> value_in;
  std::function<std::optional<u64>(u64 address, u8 size)> value_at;
  u64 bias = 0;  // The distance from the module's ELF addresses to the process's.
};

// An address in terms of the registers and memory at some moment. All arithmetic wraps.
struct AddressFormula {
  struct Term {
    Register source;
    u64 factor;
  };
  // The low bytes of another formula's value, or of the memory at that address.
  struct Nested;

  u64 constant = 0;
  u64 bias_factor = 0;
  std::vector<Term> terms;
  std::vector<Nested> nested;

  bool reads_memory() const;
  std::optional<u64> evaluate(const MachineState& state) const;
};

struct AddressFormula::Nested {
  AddressFormula operand;
  Width width;
  bool is_load = false;
  u64 factor = 1;
};

// The address that a step with a memory operand is about to use, from the registers before it.
std::optional<AddressFormula> address_before(const Routine& routine, size_t index);

// The function that starts at an address of the same module, or null.
using RoutineAt = std::function<std::shared_ptr<const Routine>(ElfAddress)>;

// The address that it has used, from the state after it. Nothing if that cannot be proved.
std::optional<AddressFormula> address_after(const Routine& routine, size_t index,
                                            const RoutineAt& routine_at);

struct KnownValue {
  Register holder;
  u64 value;
};

// The registers that hold constants once the step, and the straight code before it, have run.
std::vector<KnownValue> constants_after(const Routine& routine, size_t index);

}  // namespace hotline::isa::x86

#pragma once

#include <optional>
#include <vector>

#include "isa/x86/routine.h"

namespace hotline::isa::x86 {

// An address in terms of the registers at some moment. All arithmetic wraps.
struct AddressFormula {
  struct Term {
    Register source;
    u64 factor;

    bool operator==(const Term&) const = default;
  };

  u64 constant = 0;
  u64 bias_factor = 0;  // Times the distance from the module's ELF addresses to the process's.
  std::vector<Term> terms;

  bool operator==(const AddressFormula&) const = default;
};

// The address that a step with a memory operand is about to use, from the registers before it.
std::optional<AddressFormula> address_before(const Routine& routine, size_t index);

// The address that it has used, from the registers after it. Nothing if that cannot be proved.
std::optional<AddressFormula> address_after(const Routine& routine, size_t index);

struct KnownValue {
  Register holder;
  u64 value;
};

// The registers that hold constants once the step, and the straight code before it, have run.
std::vector<KnownValue> constants_after(const Routine& routine, size_t index);

}  // namespace hotline::isa::x86

#pragma once

#include <map>
#include <optional>
#include <vector>

#include "isa/x86/combination.h"
#include "isa/x86/routine.h"

namespace hotline::isa::x86 {

// Where the values in a function's registers come from. `index` is always of the step before which
// a value is wanted.
class ValueFlow {
 public:
  // A step that sets a register, or with no step, the function's caller.
  struct Origin {
    std::optional<size_t> step;
    Register target = no_register;

    auto operator<=>(const Origin&) const = default;
  };
  // The value is one that an origin set, plus what loops have added since.
  struct History {
    std::vector<Origin> origins;  // Empty if they are not all known.
    Combination added;            // Each symbol counts the rounds of a loop.
  };

  explicit ValueFlow(const Routine& routine) : routine_(routine) {}

  History history_of(Register which, size_t index, int depth = 0);

  // In terms of unknown whole numbers. Their factors are the strides of an index.
  Combination progression_of(Register which, size_t index, int depth = 0);

  // In terms of the registers just after a later step, each numbered as it is encoded.
  std::optional<Combination> as_seen_after(size_t later, Register which, size_t index,
                                           int depth = 0);

  Combination unknown();
  // Makes `value` stand for `other` too.
  void widen(Combination& value, const Combination& other);

 private:
  const std::vector<Origin>& setters_of(Register which, size_t index);
  const Sum* sum_set_by(const Origin& origin) const;
  bool is_on_cycle(const Origin& origin);
  Combination progression_from(const Origin& origin, int depth);
  Combination increment_of(const Sum& sum, size_t index, int depth);

  const Routine& routine_;
  std::map<std::pair<Register, size_t>, std::vector<Origin>> setters_;
  std::map<std::pair<Register, std::vector<Origin>>, Combination> progressions_;
  u64 last_symbol_ = 0;
};

}  // namespace hotline::isa::x86

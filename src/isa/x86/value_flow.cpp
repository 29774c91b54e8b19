#include "isa/x86/value_flow.h"

#include <algorithm>
#include <set>

namespace hotline::isa::x86 {
namespace {

constexpr int deepest_derivation = 12;
constexpr size_t most_setters_followed = 48;

}  // namespace

// The functions of one chain of calls must not use the same numbers.
Combination ValueFlow::unknown() {
  return Combination::of_symbol(routine_[0].address.value << 16 | ++last_symbol_);
}

const std::vector<ValueFlow::Origin>& ValueFlow::setters_of(Register which, size_t index) {
  const auto [entry, is_new] = setters_.try_emplace({which, index});
  std::vector<Origin>& setters = entry->second;
  if (!is_new) return setters;
  const Routine::Reach reach =
      routine_.last_before(index, [which](const Step& step) { return step.changes(which); });
  if (reach.unknown) return setters;
  if (reach.entry) setters.push_back({std::nullopt, which});
  for (const size_t step : reach.steps) setters.push_back({step, which});
  std::ranges::sort(setters);
  return setters;
}

// An index is taken not to overflow.
const Sum* ValueFlow::sum_set_by(const Origin& origin) const {
  if (!origin.step) return nullptr;
  const Step& step = routine_[*origin.step];
  if (step.result && step.target == origin.target) return &*step.result;
  const std::optional<Narrowing>& narrowing = step.narrowing;
  return narrowing && narrowing->source && narrowing->width.bytes == 4 ? &*narrowing->source
                                                                       : nullptr;
}

bool ValueFlow::is_on_cycle(const Origin& origin) {
  std::set<Origin> seen;
  for (std::vector<Origin> open{origin}; !open.empty() && seen.size() < most_setters_followed;) {
    const Origin next = open.back();
    open.pop_back();
    const Sum* sum = sum_set_by(next);
    if (sum == nullptr || sum->base == no_register || sum->base == sum->index) continue;
    for (const Origin& setter : setters_of(sum->base, *next.step)) {
      if (setter == origin) return true;
      if (seen.insert(setter).second) open.push_back(setter);
    }
  }
  return false;
}

ValueFlow::History ValueFlow::history_of(Register which, size_t index, int depth) {
  std::vector<Origin> open = setters_of(which, index);
  if (open.size() < 2) return {open};
  History history;
  for (std::set<Origin> seen; !open.empty();) {
    const Origin next = open.back();
    open.pop_back();
    if (!seen.insert(next).second) continue;
    if (!is_on_cycle(next)) {
      history.origins.push_back(next);
      continue;
    }
    const Sum& sum = *sum_set_by(next);
    const std::vector<Origin>& setters = setters_of(sum.base, *next.step);
    if (setters.empty() || seen.size() > most_setters_followed) return {};
    open.insert(open.end(), setters.begin(), setters.end());
    const Combination increment = increment_of(sum, *next.step, depth + 1);
    history.added.add(unknown(), increment.constant);
    for (const auto& [symbol, factor] : increment.factors) history.added.add(unknown(), factor);
  }
  return history;
}

Combination ValueFlow::increment_of(const Sum& sum, size_t index, int depth) {
  Combination value{static_cast<u64>(sum.displacement)};
  if (sum.in_image) value.add(unknown());
  if (sum.index != no_register) {
    value.add(progression_of(sum.index, index, depth), static_cast<u64>(sum.scale));
  }
  return value;
}

Combination ValueFlow::progression_from(const Origin& origin, int depth) {
  const Sum* sum = sum_set_by(origin);
  if (origin.step && routine_[*origin.step].multiplied == origin.target) {
    return Combination().add(unknown(), static_cast<u64>(routine_[*origin.step].multiplier));
  }
  if (sum == nullptr) return unknown();
  Combination value = increment_of(*sum, *origin.step, depth + 1);
  if (sum->base != no_register) value.add(progression_of(sum->base, *origin.step, depth + 1));
  return value;
}

Combination ValueFlow::progression_of(Register which, size_t index, int depth) {
  if (depth > deepest_derivation) return unknown();
  // Until it is worked out, a value that depends on itself is any number.
  const auto [entry, is_new] = progressions_.try_emplace({which, setters_of(which, index)});
  if (!is_new) return entry->second;
  entry->second = unknown();
  const History history = history_of(which, index, depth);
  if (history.origins.empty()) return entry->second;
  Combination value = progression_from(history.origins.front(), depth);
  for (const Origin& other : std::span(history.origins).subspan(1)) {
    widen(value, progression_from(other, depth));
  }
  return entry->second = value.add(history.added);
}

void ValueFlow::widen(Combination& value, const Combination& other) {
  const Combination difference = Combination(other).add(value, ~u64{0});
  value.add(unknown(), difference.constant);
  for (const auto& [symbol, factor] : other.factors) {
    if (difference.factors.contains(symbol)) value.add(unknown(), factor);
  }
}

std::optional<Combination> ValueFlow::as_seen_after(size_t later, Register which, size_t index,
                                                    int depth) {
  const auto stays = [&] {
    if (routine_[later].changes(which) || routine_[index].changes(which)) return false;
    if (index == later) return true;
    const Routine::Reach reach = routine_.last_before(
        later, [&](const Step& step) { return &step == &routine_[index] || step.changes(which); });
    return !reach.unknown && reach.steps == std::vector{index};
  };
  if (stays()) return Combination::of_symbol(which);

  constexpr int most_steps_back = 3;
  const std::vector<Origin>& setters = setters_of(which, index);
  if (depth == most_steps_back || setters.size() != 1 || !setters.front().step) return std::nullopt;
  const size_t setter = *setters.front().step;
  const std::optional<Sum>& sum = routine_[setter].result;
  if (!sum || sum->in_image) return std::nullopt;
  Combination value{static_cast<u64>(sum->displacement)};
  for (const auto& [part, factor] : {std::pair(sum->base, 1), std::pair(sum->index, sum->scale)}) {
    if (part == no_register) continue;
    const std::optional<Combination> seen = as_seen_after(later, part, setter, depth + 1);
    if (!seen) return std::nullopt;
    value.add(*seen, static_cast<u64>(factor));
  }
  return value;
}

}  // namespace hotline::isa::x86

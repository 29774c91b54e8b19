#include "capture/events/event_modifiers.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.h"

namespace hotline::capture {
namespace {

constexpr std::string_view modifier_letters = "ukhIGHpPSDWe";

}  // namespace

bool are_modifiers(std::string_view text) {
  return !text.empty() && text.find_first_not_of(modifier_letters) == std::string_view::npos;
}

// A group's modifiers come after those of its members, and add to them.
void apply_modifiers(std::string_view modifiers, EventSpec& spec) {
  if (modifiers.empty()) return;
  if (!are_modifiers(modifiers)) {
    throw Error(fmt::format("unknown modifier in '{}'", modifiers),
                fmt::format("the modifiers are {}", fmt::join(modifier_letters, " ")));
  }
  const auto has = [&](char letter) { return modifiers.find(letter) != std::string_view::npos; };
  perf_event_attr& attr = spec.event.attr;
  if (has('u') || has('k') || has('h')) {
    const bool first = !std::exchange(spec.chose_privilege, true);
    attr.exclude_user = !has('u') && (first || attr.exclude_user);
    attr.exclude_kernel = !has('k') && (first || attr.exclude_kernel);
    attr.exclude_hv = !has('h') && (first || attr.exclude_hv);
  }
  if (has('G') || has('H')) {
    spec.chose_guest = true;
    attr.exclude_guest = !has('G');
    attr.exclude_host = !has('H');
  }
  const auto precision = attr.precise_ip + std::ranges::count(modifiers, 'p');
  if (precision > 3) throw Error("the highest precision is ppp", "use P for the best on offer");
  attr.precise_ip = precision;
  attr.exclude_idle |= has('I');
  attr.pinned |= has('D');
  attr.exclusive |= has('e');
  spec.best_precision |= has('P');
  spec.reads_counters |= has('S');
  spec.weakly_grouped |= has('W');
}

}  // namespace hotline::capture

#include "commands/record/branch_filter.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <linux/perf_event.h>

#include "base/error.h"
#include "base/string_tools.h"

namespace hotline::commands {

u64 parse_branch_filter(std::string_view list) {
  // In the order of the kernel's bits.
  constexpr auto names = std::to_array<std::string_view>(
      {"u", "k", "hv", "any", "any_call", "any_ret", "ind_call", "abort_tx", "in_tx", "no_tx",
       "cond", "stack", "ind_jmp", "call", "no_flags", "no_cycles", "save_type", "hw_index",
       "priv"});
  u64 bits = 0;
  for (const std::string_view word : split(list, ',')) {
    const auto name = std::ranges::find(names, word);
    if (name == names.end()) {
      throw Error(fmt::format("unknown branch filter '{}'", word),
                  fmt::format("the filters are {}", fmt::join(names, ", ")));
    }
    bits |= u64{1} << (name - names.begin());
  }
  const bool names_a_kind = (bits & ~u64{PERF_SAMPLE_BRANCH_PLM_ALL}) != 0;
  return names_a_kind ? bits : bits | PERF_SAMPLE_BRANCH_ANY;
}

}  // namespace hotline::commands

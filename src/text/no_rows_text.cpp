#include "text/no_rows_text.h"

#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace hotline::text {

std::string why_no_rows(const analysis::HotSpots& spots) {
  const analysis::HotSpotQuery& query = spots.query;
  if (spots.admitted.front().samples > 0) {
    return query.least_percent > 0
               ? fmt::format("no row reaches --percent-limit {}", query.least_percent)
               : "no row has as many samples as -f asks for";
  }
  const analysis::Filter& filter = query.filter;
  std::vector<std::string> options;
  for (const analysis::Field field : filter.keys()) {
    const analysis::Key& key = key_of(field);
    options.push_back(fmt::format("{} {}", key.option.empty() ? key.noun : key.option,
                                  fmt::join(filter.values_of(field), ",")));
  }
  if (!filter.search.empty()) options.push_back("--symbol-filter " + filter.search);
  if (filter.only_kernel) options.emplace_back("the zoom into the kernel");
  if (filter.hide_kernel) options.emplace_back("-K");
  if (filter.hide_user) options.emplace_back("-U");
  if (filter.hide_unresolved) options.emplace_back("--hide-unresolved");
  if (!options.empty()) return fmt::format("no sample passes {}", fmt::join(options, " with "));
  return spots.idle.front().samples > 0 ? "the CPUs were idle" : "this event has no samples";
}

}  // namespace hotline::text

#include "tui/browser/zoom.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace hotline::tui {

analysis::Filter zoomed(analysis::Filter filter, const std::vector<Zoom>& zooms) {
  for (const Zoom& zoom : zooms) filter.narrow_to(zoom.filter);
  return filter;
}

std::vector<std::string> describe(const analysis::Filter& filter) {
  std::vector<std::string> phrases;
  for (const analysis::Field key : filter.keys()) {
    phrases.push_back(
        fmt::format("{} {}", key_of(key).noun, fmt::join(filter.values_of(key), ",")));
  }
  if (filter.parked == analysis::Parked::only) phrases.emplace_back("parked threads");
  if (!filter.search.empty()) phrases.push_back("/" + filter.search);
  if (filter.only_kernel) phrases.emplace_back("kernel only");
  if (filter.hide_kernel) phrases.emplace_back("kernel hidden");
  if (filter.hide_user) phrases.emplace_back("user hidden");
  if (filter.hide_unresolved) phrases.emplace_back("unnamed hidden");
  return phrases;
}

}  // namespace hotline::tui

#include "tui/browser/zoom.h"

#include <fmt/format.h>

namespace hotline::tui {

analysis::Filter zoomed(analysis::Filter filter, const std::vector<Zoom>& zooms) {
  const auto replace = [](auto& part, const auto& narrower) {
    if (!narrower.empty()) part = narrower;
  };
  for (const Zoom& zoom : zooms) {
    replace(filter.comms, zoom.filter.comms);
    replace(filter.pids, zoom.filter.pids);
    replace(filter.tids, zoom.filter.tids);
    replace(filter.cpus, zoom.filter.cpus);
    replace(filter.dsos, zoom.filter.dsos);
    replace(filter.symbols, zoom.filter.symbols);
    replace(filter.search, zoom.filter.search);
    filter.only_kernel |= zoom.filter.only_kernel;
  }
  return filter;
}

std::vector<std::string> describe(const analysis::Filter& filter) {
  std::vector<std::string> phrases;
  const auto add_list = [&phrases](std::string_view label, const auto& values) {
    if (!values.empty()) phrases.push_back(fmt::format("{} {}", label, fmt::join(values, ",")));
  };
  add_list("command", filter.comms);
  add_list("process", filter.pids);
  add_list("thread", filter.tids);
  add_list("CPU", filter.cpus);
  add_list("object", filter.dsos);
  add_list("symbol", filter.symbols);
  if (!filter.search.empty()) phrases.push_back("/" + filter.search);
  if (filter.only_kernel) phrases.emplace_back("kernel only");
  if (filter.hide_kernel) phrases.emplace_back("kernel hidden");
  if (filter.hide_user) phrases.emplace_back("user hidden");
  if (filter.hide_unresolved) phrases.emplace_back("unnamed hidden");
  return phrases;
}

}  // namespace hotline::tui

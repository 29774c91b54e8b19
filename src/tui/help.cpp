#include "tui/help.h"

#include <algorithm>
#include <set>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tui/application.h"
#include "tui/pager.h"

namespace hotline::tui {
namespace {

struct HelpEntry {
  std::string keys;
  std::string help;
};

std::vector<HelpEntry> help_entries(const View& view, const std::vector<Binding>& common) {
  std::vector<HelpEntry> entries;
  std::set<Key> taken;
  for (const std::vector<Binding>* table : {&view.bindings(), &common}) {
    for (const Binding& binding : *table) {
      std::vector<std::string> names;
      for (const Key key : binding.keys) {
        if (taken.insert(key).second) names.push_back(key_name(key));
      }
      if (names.empty() || binding.help.empty()) continue;
      entries.push_back({fmt::to_string(fmt::join(names, " ")), binding.help});
    }
  }
  return entries;
}

}  // namespace

void open_help(Application& application, const View& view, const std::vector<Binding>& common) {
  const Pager::Layout layout = [entries = help_entries(view, common)](int width) {
    size_t widest = 0;
    for (const HelpEntry& entry : entries) widest = std::max(widest, entry.keys.size());
    std::vector<Line> lines;
    for (const HelpEntry& entry : entries) {
      const Span keys{fmt::format("{:>{}}  ", entry.keys, widest), style::key};
      append_paragraph(lines, keys, entry.help, width);
    }
    return lines;
  };
  application.open<Pager>("Keys: " + view.name(), layout);
}

}  // namespace hotline::tui

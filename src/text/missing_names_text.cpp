#include "text/missing_names_text.h"

#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/printable.h"

namespace hotline::text {
namespace {

std::string_view name_of_missing(analysis::Missing::What what) {
  return what == analysis::Missing::What::names ? "names" : "lines";
}

}  // namespace

std::string missing_headline(const analysis::Missing& missing) {
  return fmt::format("No {} for {:.2f}% of the samples{}, in {}{}", name_of_missing(missing.what),
                     missing.percent, missing.counts_callers ? " or their callers" : "",
                     missing.object,
                     missing.path == missing.object ? "" : fmt::format(" ({})", missing.path));
}

void add_missing_notices(std::span<const analysis::Missing> list, const MissingNoticeStyle& style,
                         Notices& notices) {
  for (const analysis::Missing& missing : list) {
    const auto& [reason, searched, remedy] = missing.why;
    const char* what = missing.what == analysis::Missing::What::names ? "names" : "source lines";
    std::string text = missing.samples > 0 ? missing_headline(missing)
                                           : fmt::format("no {} in {}", what, missing.path);
    text += ": " + reason;
    if (style.list_searched && !searched.empty())
      text += fmt::format(" (searched {})", fmt::join(searched, "; "));
    if (!remedy.empty()) text += "; " + remedy;
    notices.add(missing.percent < style.least_percent ? Severity::detail : style.severity, text);
  }
}

std::string missing_names_note(std::span<const analysis::Missing> list) {
  std::string note;
  const auto add_line = [&](std::string_view label, std::string_view text) {
    if (!text.empty()) note += fmt::format("#   {:<10}{}\n", label, printable(text));
  };
  for (const analysis::Missing& missing : list) {
    note += fmt::format("#\n# {}\n", printable(missing_headline(missing)));
    add_line("Reason:", missing.why.reason);
    std::string_view label = "Searched:";
    for (const std::string& place : missing.why.searched) add_line(std::exchange(label, ""), place);
    add_line("Remedy:", missing.why.remedy);
  }
  return note;
}

nlohmann::ordered_json missing_names_json(std::span<const analysis::Missing> list) {
  auto entries = nlohmann::ordered_json::array();
  for (const analysis::Missing& missing : list) {
    entries.push_back({{"what", name_of_missing(missing.what)},
                       {"dso", missing.object},
                       {"path", missing.path},
                       {"samples", missing.samples},
                       {"percent", missing.percent},
                       {"reason", missing.why.reason},
                       {"searched", missing.why.searched},
                       {"remedy", missing.why.remedy}});
  }
  return entries;
}

}  // namespace hotline::text

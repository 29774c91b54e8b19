#include "text/missing_names_text.h"

#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/printable.h"

namespace hotline::text {
namespace {

constexpr double least_noticed_percent = 1;

std::string_view name_of_missing(analysis::Missing::What what) {
  return what == analysis::Missing::What::names ? "names" : "lines";
}

bool is_counted(const analysis::Missing& missing) {
  return missing.samples > 0 || missing.callers_percent > 0;
}

std::string missing_notice(const analysis::Missing& missing, bool list_searched) {
  const auto& [reason, searched, remedy] = missing.why;
  const char* what = missing.what == analysis::Missing::What::names ? "names" : "source lines";
  std::string text = is_counted(missing) ? missing_headline(missing)
                                         : fmt::format("no {} in {}", what, missing.path);
  text += ": " + reason;
  if (list_searched && !searched.empty()) {
    text += fmt::format(" (searched {})", fmt::join(searched, "; "));
  }
  return remedy.empty() ? text : text + "; " + remedy;
}

}  // namespace

std::string missing_headline(const analysis::Missing& missing) {
  const bool is_of_callers = missing.samples <= 0;
  return fmt::format("No {} for {}{:.2f}% of the samples, in {}{}", name_of_missing(missing.what),
                     is_of_callers ? "callers of " : "",
                     is_of_callers ? missing.callers_percent : missing.percent, missing.object,
                     missing.path == missing.object ? "" : fmt::format(" ({})", missing.path));
}

void add_missing_notices(std::span<const analysis::Missing> list, const MissingNoticeStyle& style,
                         Notices& notices) {
  for (const analysis::Missing& missing : list) {
    const bool is_slight = is_counted(missing) && missing.percent < least_noticed_percent;
    notices.add(is_slight ? Severity::detail : style.severity,
                missing_notice(missing, style.list_searched));
  }
}

std::string missing_names_note(std::span<const analysis::Missing> list, bool verbose) {
  std::string note;
  const auto add_line = [&](std::string_view label, std::string_view text) {
    if (!text.empty()) note += fmt::format("#   {:<10}{}\n", label, printable(text));
  };
  for (const analysis::Missing& missing : list) {
    if (!verbose) {
      if (missing.percent < least_noticed_percent) continue;
      note += fmt::format("# {}\n", printable(missing_notice(missing, false)));
      continue;
    }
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
                       {"callers_percent", missing.callers_percent},
                       {"reason", missing.why.reason},
                       {"searched", missing.why.searched},
                       {"remedy", missing.why.remedy}});
  }
  return entries;
}

}  // namespace hotline::text

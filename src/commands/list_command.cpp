#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include "base/printable.h"
#include "capture/events/event_catalog.h"
#include "commands/command.h"
#include "commands/console.h"

namespace hotline::commands {
namespace {

bool event_matches(const capture::ListedEvent& event, const std::string& word) {
  const std::string pattern = word.find_first_of("*?[") == word.npos ? "*" + word + "*" : word;
  return fnmatch(pattern.c_str(), event.name.c_str(), FNM_CASEFOLD) == 0;
}

// A word is the name of a kind, or else a part of an event's name, or a pattern for it.
std::vector<capture::EventKind> select_events(std::vector<capture::EventKind> kinds,
                                              const std::vector<std::string>& words) {
  if (words.empty()) return kinds;
  const auto names = [](const std::string& word, const capture::EventKind& kind) {
    return std::ranges::count(kind.keywords, word) != 0;
  };
  std::vector<std::string> patterns = words;
  std::erase_if(patterns, [&](const std::string& word) {
    return std::ranges::any_of(kinds, [&](const auto& kind) { return names(word, kind); });
  });
  for (capture::EventKind& kind : kinds) {
    if (std::ranges::any_of(words, [&](const auto& word) { return names(word, kind); })) continue;
    kind.why_none.clear();
    std::erase_if(kind.events, [&](const capture::ListedEvent& event) {
      return std::ranges::none_of(patterns,
                                  [&](const auto& word) { return event_matches(event, word); });
    });
  }
  return kinds;
}

std::string event_listing(const std::vector<capture::EventKind>& kinds) {
  std::string text;
  for (const capture::EventKind& kind : kinds) {
    if (kind.events.empty() && kind.why_none.empty()) continue;
    text += fmt::format("{}{}:\n", text.empty() ? "" : "\n", kind.title);
    if (kind.events.empty()) text += fmt::format("  none: {}\n", printable(kind.why_none));
    for (const capture::ListedEvent& event : kind.events) {
      const std::string row = fmt::format("{:<34}  {}", event.name, event.description);
      text += fmt::format("  {}\n", printable(trim(row)));
    }
  }
  return text;
}

class ListCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"list",
            "Show the events that this machine can sample",
            "[hw|sw|cache|pmu|raw|vendor|tracepoint|PATTERN]...",
            {{"hotline list", "Every event"},
             {"hotline list hw sw", "The hardware and software events"},
             {"hotline list 'sched:*'", "The scheduler's tracepoints"}}};
  }

  void declare(Options& options) override {
    options.refuse("-d,--desc,--no-desc,-v,--long-desc,--details,--deprecated,--cputype,--debug");
  }

  int run(const std::vector<std::string>& operands) override {
    const std::string text = event_listing(select_events(capture::list_events(), operands));
    if (text.empty()) {
      throw Error(fmt::format("no event matches {}", fmt::join(operands, " or ")),
                  "`hotline list` shows them all");
    }
    print(text);
    return 0;
  }
};

}  // namespace

std::unique_ptr<Command> make_list_command() { return std::make_unique<ListCommand>(); }

}  // namespace hotline::commands

#include "commands/top/plain_keys.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "base/printable.h"
#include "base/string_tools.h"
#include "session/live/live_loop.h"

namespace hotline::commands {
namespace {

constexpr double no_limit = 1e9;

template <typename Number>
Number answer_between(std::string_view answer, double least, double most) {
  if (answer.ends_with('%')) answer.remove_suffix(1);
  const std::optional<Number> number = parse_number<Number>(answer);
  if (number && *number >= least && *number <= most) return *number;
  throw Error(fmt::format("'{}' will not do", answer),
              most == no_limit ? fmt::format("give a number from {} up", least)
                               : fmt::format("give a number from {} to {}", least, most));
}

template <typename Number>
PlainKey number_key(char letter, const std::string& meaning, Number& setting, double least,
                    double most = no_limit) {
  return {letter, meaning, fmt::to_string(setting), meaning,
          [&setting, least, most](std::string_view answer) {
            setting = answer_between<Number>(answer, least, most);
          }};
}

PlainKey toggle_key(char letter, std::string meaning, bool& setting) {
  return {letter, std::move(meaning), setting ? "yes" : "no", "",
          [&setting](std::string_view /*answer*/) { setting = !setting; }};
}

PlainKey event_key(PlainSettings& settings, const records::RunDescription& run) {
  std::vector<std::string> choices;
  for (const records::EventIndex event : settings.events) {
    choices.push_back(fmt::format("{} {}", choices.size(), run.events[event].metric_name()));
  }
  PlainKey key = number_key('E', "Event", settings.current_event, 0, choices.size() - 1);
  key.value = run.events[settings.events[settings.current_event]].metric_name();
  key.question = fmt::format("Event ({})", fmt::join(choices, ", "));
  return key;
}

}  // namespace

std::vector<PlainKey> plain_keys(PlainSettings& settings, const records::RunDescription& run) {
  std::string& symbol = settings.annotated_symbol;
  const auto set_symbol = [&symbol](std::string_view answer) { symbol = answer; };
  std::vector<PlainKey> keys{
      number_key('d', "Delay in seconds", settings.delay, session::LiveLoop::shortest_delay),
      number_key('e', "Rows (0 fits the terminal)", settings.rows, 0),
      event_key(settings, run),
      number_key('f', "Count filter: the least samples in a row", settings.least_samples, 0),
      number_key('F', "Annotation percent filter", settings.least_annotation_percent, 0, 100),
      {'s', "Annotate a symbol", symbol.empty() ? "none" : symbol, "Symbol", set_symbol},
      {'S', "Stop annotating", "", "", set_symbol},
      toggle_key('K', "Hide kernel symbols", settings.hide_kernel),
      toggle_key('U', "Hide user symbols", settings.hide_user),
      toggle_key('z', "Zero the counts at each refresh", settings.zeroing)};
  if (settings.events.size() > 1) {
    keys.push_back(toggle_key('w', "Rank by weight, not by the current event", settings.weighted));
  }
  return keys;
}

std::string plain_key_list(const std::vector<PlainKey>& keys) {
  std::string list = "Keys:\n";
  for (const PlainKey& key : keys) {
    const std::string value = key.value.empty() ? "" : fmt::format("({})", printable(key.value));
    list += trim(fmt::format("[{}]  {:42}{}", key.letter, key.meaning, value));
    list += '\n';
  }
  return list + "[qQ] Quit\n\nPress one of these, or any other key to go on.\n";
}

}  // namespace hotline::commands

#include "text/count_text.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/printable.h"

namespace hotline::text {
namespace {

using analysis::CountSummary;
using records::EventCount;

class CountLines {
 public:
  CountLines(const CountSummary& summary, std::optional<double> interval, const CountStyle& style)
      : summary_(summary), interval_(interval), style_(style) {}

  std::string text() const {
    std::string text;
    for (const CountSummary::Row& row : summary_.rows) {
      text += style_.json                ? as_json(row)
              : style_.separator.empty() ? for_people(row)
                                         : as_fields(row);
      text += '\n';
    }
    return text;
  }

 private:
  static double percent_running(const EventCount& count) {
    return count.time_enabled == 0
               ? 100
               : 100 * static_cast<double>(count.time_running) / count.time_enabled;
  }

  static std::string place_of(const EventCount& count) {
    return count.cpu ? fmt::format("CPU{}", *count.cpu) : printable(count.thread);
  }

  std::string value_of(const EventCount& count) const {
    if (count.state == EventCount::State::not_supported) return "<not supported>";
    if (count.state == EventCount::State::not_counted) return "<not counted>";
    if (!style_.is_for_people())
      return fmt::format("{:.{}f}", count.value, style_.json ? 6 : count.is_fractional ? 2 : 0);
    return fmt::format(style_.numbers, "{:.{}Lf}", count.value, count.is_fractional ? 2 : 0);
  }

  std::string for_people(const CountSummary::Row& row) const {
    const auto& [count, error_percent, ratio] = row;
    std::string line = interval_ ? fmt::format("{:16.9f} ", *interval_) : "";
    if (count.cpu) line += fmt::format("{:<8}", place_of(count));
    if (!count.thread.empty()) line += fmt::format("{:>24}", place_of(count));
    line += fmt::format("{:>18} {:<4} {:<32} ", value_of(count), printable(count.unit),
                        printable(count.name));
    const std::string comment = !ratio ? ""
                                : ratio->decimals == 3
                                    ? fmt::format("# {:8.3f} {}", ratio->value, ratio->unit)
                                    : fmt::format("# {:7.2f}{} {}", ratio->value,
                                                  ratio->is_percentage ? '%' : ' ', ratio->unit);
    line += fmt::format("{:<34}", comment);
    if (error_percent > 0) line += fmt::format("  ( +-{:6.2f}% )", error_percent);
    if (count.time_running < count.time_enabled)
      line += fmt::format("  ({:.2f}%)", percent_running(count));
    return line.erase(line.find_last_not_of(' ') + 1);
  }

  std::string as_fields(const CountSummary::Row& row) const {
    const auto& [count, error_percent, ratio] = row;
    std::vector<std::string> fields;
    if (interval_) fields.push_back(fmt::format("{:16.9f}", *interval_));
    if (!place_of(count).empty()) fields.push_back(without_separator(place_of(count)));
    fields.insert(fields.end(), {value_of(count), printable(count.unit), printable(count.name)});
    if (summary_.runs > 1) fields.push_back(fmt::format("{:.2f}%", error_percent));
    fields.insert(fields.end(), {std::to_string(count.time_running),
                                 fmt::format("{:.2f}", percent_running(count)),
                                 ratio ? fmt::format("{:.{}f}", ratio->value, ratio->decimals) : "",
                                 ratio ? ratio->unit : ""});
    return fmt::to_string(fmt::join(fields, style_.separator));
  }

  // A thread chooses its own name, and the format has no quoting.
  std::string without_separator(std::string name) const {
    std::ranges::replace(name, style_.separator.front(),
                         style_.separator.front() == '_' ? '.' : '_');
    return name;
  }

  std::string as_json(const CountSummary::Row& row) const {
    const auto& [count, error_percent, ratio] = row;
    std::vector<std::string> members;
    const auto add_text = [&](std::string_view key, std::string_view text) {
      members.push_back(fmt::format("\"{}\" : {}", key, nlohmann::json(printable(text)).dump()));
    };
    const auto add_number = [&](std::string_view key, double number, int decimals) {
      members.push_back(fmt::format("\"{}\" : {:.{}f}", key, number, decimals));
    };
    if (interval_) add_number("interval", *interval_, 9);
    if (count.cpu) add_text("cpu", std::to_string(*count.cpu));
    if (!count.thread.empty()) add_text("thread", count.thread);
    add_text("counter-value", value_of(count));
    add_text("unit", count.unit);
    add_text("event", count.name);
    if (summary_.runs > 1) add_number("variance", error_percent, 2);
    add_number("event-runtime", static_cast<double>(count.time_running), 0);
    add_number("pcnt-running", percent_running(count), 2);
    add_number("metric-value", ratio ? ratio->value : 0, 6);
    add_text("metric-unit", ratio ? ratio->unit : "");
    return fmt::format("{{{}}}", fmt::join(members, ", "));
  }

  const CountSummary& summary_;
  std::optional<double> interval_;
  const CountStyle& style_;
};

std::string elapsed_line(const CountSummary& summary) {
  const double seconds = summary.usage.elapsed_seconds;
  const double error = summary.elapsed_error_seconds;
  if (error == 0) return fmt::format("{:18.9f} seconds time elapsed\n", seconds);
  // The error gets three digits.
  const int decimals = std::clamp(2 - static_cast<int>(std::floor(std::log10(error))), 0, 9);
  return fmt::format("{0:18.{2}f} +- {1:.{2}f} seconds time elapsed  ( +-{3:6.2f}% )\n", seconds,
                     error, decimals, 100 * error / seconds);
}

std::string usage_lines(const records::Usage& usage) {
  std::string text;
  if (usage.user_seconds) text += fmt::format("{:18.9f} seconds user\n", *usage.user_seconds);
  if (usage.system_seconds) text += fmt::format("{:18.9f} seconds sys\n", *usage.system_seconds);
  // Zero would only say that the threads together ran for longer than the run took.
  if (usage.waiting_seconds > 0) {
    text += fmt::format("{:18.9f} seconds waiting, at least: no thread was running\n",
                        *usage.waiting_seconds);
  }
  if (usage.peak_bytes)
    text +=
        fmt::format("{:18.1f} MB peak memory, of the largest process\n", *usage.peak_bytes / 1e6);
  return text.empty() ? text : text + '\n';
}

}  // namespace

std::string counts_text(const CountSummary& summary, std::string_view target,
                        const CountStyle& style) {
  std::string rows = CountLines(summary, std::nullopt, style).text();
  if (!style.is_for_people()) return rows;
  return fmt::format("\n Performance counter stats for {}{}:\n\n{}{}{}\n{}", printable(target),
                     summary.runs > 1 ? fmt::format(" ({} runs)", summary.runs) : "", rows,
                     rows.empty() ? "" : "\n", elapsed_line(summary), usage_lines(summary.usage));
}

std::string interval_heading(const CountStyle& style) {
  return style.is_for_people() ? "#           time             counts unit events\n" : "";
}

std::string interval_text(const CountSummary& summary, double seconds, const CountStyle& style) {
  return CountLines(summary, seconds, style).text();
}

}  // namespace hotline::text

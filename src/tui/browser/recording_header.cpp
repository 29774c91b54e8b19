#include "tui/browser/recording_header.h"

#include <algorithm>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "text/durations.h"
#include "tui/canvas.h"

namespace hotline::tui {
namespace {

std::string with_thousands(double count) {
  std::string digits = fmt::format("{:.0f}", count);
  for (auto position = std::ssize(digits) - 3; position > 0; position -= 3) {
    digits.insert(digits.begin() + position, ',');
  }
  return digits;
}

// What follows "--" on the recorder's command line, or else all of it.
std::string recorded_command(const std::vector<std::string>& words) {
  const auto dashes = std::ranges::find(words, "--");
  return fmt::to_string(
      fmt::join(dashes == words.end() ? words.begin() : dashes + 1, words.end(), " "));
}

}  // namespace

std::vector<Line> recording_header(std::string_view name, const analysis::HotSpots& spots,
                                   int width) {
  const profile::Snapshot& snapshot = *spots.snapshot;
  const profile::Metric metric = snapshot.metric(spots.query.metrics.front());
  const profile::Weight& whole = spots.whole.front();

  Line title{{"hotline report  ", style::key}, {std::string(name) + "  ", style::strong}};
  title.push_back(
      {elide(recorded_command(snapshot.run->command_line), width - width_of(title)), style::faint});

  Line totals{{with_thousands(whole.samples), style::strong},
              {fmt::format(" samples of {}  ", metric.name)}};
  if (!metric.is_time()) {
    totals.insert(totals.end(), {{with_thousands(whole.period), style::strong}, {" events"}});
  } else {
    const records::Event& event = *metric.event;
    totals.insert(totals.end(), {{fmt::format("{:.2f} s", whole.period / 1e9), style::strong},
                                 {event.is_wall_clock()   ? " of threads' time"
                                  : event.is_waited_for() ? " of others' waiting"
                                                          : " of CPU time"}});
  }
  if (snapshot.elapsed > 0) {
    const bool lacks_cpu_time = !metric.is_time() || metric.event->has_states();
    totals.push_back(
        {"  " + (lacks_cpu_time ? text::run_times_text(snapshot)
                                : text::duration_text(snapshot.elapsed_seconds()) + " elapsed")});
  }
  if (snapshot.total.lost > 0) {
    totals.push_back({"  " + with_thousands(snapshot.total.lost) + " lost", style::warning});
  }
  return {title, totals};
}

}  // namespace hotline::tui

#include "text/top/live_header.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "text/durations.h"

namespace hotline::text {
namespace {

std::string rates_line(const analysis::HotSpots& spots) {
  const profile::Tally& recent = spots.snapshot->recent;
  const double seconds = spots.snapshot->recent_seconds;
  const auto share = [&](std::string_view label, u64 samples) {
    const double percent = recent.samples == 0 ? 0 : 100.0 * samples / recent.samples;
    return fmt::format("  {} {:.1f}%", label, percent);
  };
  std::string line = fmt::format("{:.0f} samples/s", seconds > 0 ? recent.samples / seconds : 0);
  line += share("kernel", recent.kernel) + share("user", recent.user);
  if (recent.guest_kernel + recent.guest_user == 0) {
    line += share("guest", 0);
  } else {
    line += share("guest kernel", recent.guest_kernel) + share("guest user", recent.guest_user);
  }
  line += share("exact", recent.exact);
  if (const double idle = spots.idle.front().period; idle > 0) {
    line += fmt::format("  idle {:.1f}%", 100 * idle / (idle + spots.whole.front().period));
  }
  return line;
}

std::string rate_of(const records::Event& event) {
  if (event.attr.freq != 0) return fmt::format("at {} Hz", event.attr.sample_freq);
  return fmt::format("every {}{}", event.attr.sample_period, event.is_clock() ? " ns" : "");
}

// Neighbours with one rate share it: "cycles, instructions at 4000 Hz, faults every 1".
std::string events_text(const records::RunDescription& run) {
  std::vector<std::string> parts;
  std::string last_rate;
  for (const records::Event& event : run.events) {
    if (!event.is_metric() || event.is_waited_for()) continue;
    // A group's members that its leader reads have no rate of their own.
    const std::string rate = event.attr.sample_period == 0 ? last_rate : rate_of(event);
    if (!parts.empty() && rate != last_rate) parts.back() += " " + last_rate;
    parts.push_back(event.metric_name());
    last_rate = rate;
  }
  return fmt::format("{} {}", fmt::join(parts, ", "), last_rate);
}

std::string warning_line(const profile::Tally& total) {
  std::vector<std::string> parts;
  if (total.lost > 0) {
    parts.push_back(fmt::format("{} samples lost ({:.1f}%)", total.lost,
                                100.0 * total.lost / (total.lost + total.samples)));
  }
  if (total.throttled > 0) parts.push_back(fmt::format("throttled {} times", total.throttled));
  if (parts.empty()) return "";
  return fmt::format("{}; lower the rate with -F{}", fmt::join(parts, ", "),
                     total.lost > 0 ? ", or raise -m" : "");
}

}  // namespace

LiveHeader live_header(const analysis::HotSpots& spots, const LiveTarget& target) {
  const std::string times = run_times_text(*spots.snapshot);
  return {.rates = rates_line(spots) + (times.empty() ? "" : "  ") + times,
          .sampled = fmt::format("{}  {} CPU{}  {}", events_text(*spots.snapshot->run), target.cpus,
                                 target.cpus == 1 ? "" : "s", target.name),
          .warning = warning_line(spots.snapshot->total)};
}

}  // namespace hotline::text

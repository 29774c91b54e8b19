#include "text/hot_spot_cells.h"

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace hotline::text {

using analysis::Field;

std::string_view column_heading(const analysis::HotSpotQuery& query, Field field) {
  if (field == Field::overhead && query.is_latency && !query.has_children()) return "Latency";
  return field == Field::overhead && query.has_children() ? "Self" : heading_of(field);
}

std::string measure_text(const analysis::HotSpots& spots, const analysis::HotSpot& row,
                         Field measure, size_t event) {
  const analysis::Cost& cost = row.costs[event];
  if (measure == Field::sample) return fmt::format("{:.0f}", cost.self.samples);
  if (measure == Field::period) return fmt::format("{:.0f}", cost.self.period);
  if (row.parked_threads != 0) return "-";
  return fmt::format("{:.2f}%",
                     spots.percent(measure == Field::children ? cost.children : cost.self, event));
}

std::string abbreviated_count(double count) {
  std::string_view unit;
  for (const std::string_view larger : {"K", "M", "G"}) {
    if (count <= 1000) break;
    count = std::floor(count / 1000);
    unit = larger;
  }
  return fmt::format("{:.0f}{}", count, unit);
}

std::string metrics_title(const profile::Snapshot& snapshot,
                          const std::vector<profile::MetricIndex>& metrics) {
  if (std::ranges::max(metrics) < snapshot.run->events.size())
    return events_title(*snapshot.run, metrics);
  std::vector<std::string_view> names;
  for (const profile::MetricIndex index : metrics) names.push_back(snapshot.metric(index).name);
  return fmt::to_string(fmt::join(names, ", "));
}

std::string events_title(const records::RunDescription& run,
                         const std::vector<records::EventIndex>& events) {
  std::vector<std::string_view> names;
  names.reserve(events.size());
  for (const records::EventIndex event : events) names.push_back(run.events[event].metric_name());
  std::string list = fmt::to_string(fmt::join(names, ", "));
  const records::Event& leader = run.events[events.front()];
  if (events.size() == 1 || !leader.group_leader) return list;
  const bool named = !leader.group_name.empty() && leader.group_name != "{anon_group}";
  return fmt::format("{} {{ {} }}", named ? leader.group_name : "anon group", list);
}

}  // namespace hotline::text

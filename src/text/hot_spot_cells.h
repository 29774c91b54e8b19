#pragma once

#include <string>

#include "analysis/hot_spots.h"

// What the text tables, the listings and the browser write alike.
namespace hotline::text {

// "Self" for the overhead beside children; otherwise perf's heading.
std::string_view column_heading(const analysis::HotSpotQuery& query, analysis::Field field);

// One event's value in a measure's column: "38.09%", "887".
std::string measure_text(const analysis::HotSpots& spots, const analysis::HotSpot& row,
                         analysis::Field measure, size_t event);

// As perf heads a table or a listing: "950", "1K", "12M".
std::string abbreviated_count(double count);

// "cycles", "anon group { cycles, instructions }", or "cycles, page-faults" if they are no group.
std::string events_title(const records::RunDescription& run,
                         const std::vector<records::EventIndex>& events);

// The same, for metrics that need not be events.
std::string metrics_title(const profile::Snapshot& snapshot,
                          const std::vector<profile::MetricIndex>& metrics);

}  // namespace hotline::text

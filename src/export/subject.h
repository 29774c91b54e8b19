#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "analysis/attribution/attribution.h"

namespace hotline::exports {

// What is exported, whatever the format.
struct Subject {
  std::string name;  // Of the recording. Raw.
  profile::SharedSnapshot snapshot;
  std::vector<profile::MetricIndex> metrics;  // At least one. The samples of others are left out.
  bool inlined = true;                        // Inlined functions are frames.
  bool redact = true;                         // What is private is left out: see redaction.h.
  analysis::Attribution attribution;

  // For the formats that are lists of stacks.
  analysis::Naming naming(bool lines) const {
    return {.inlined = inlined,
            .lines = lines,
            .as_written = attribution.own_code,
            .own_code = attribution.own_code};
  }

  analysis::WaitPlacement waits() const {
    return redact ? analysis::WaitPlacement::on_top_redacted : analysis::WaitPlacement::on_top;
  }

  profile::Metric metric(profile::MetricIndex index) const { return snapshot->metric(index); }

  // From the first sample to the last, in the longest of the recordings.
  u64 nanoseconds() const {
    return std::ranges::max(snapshot->spans, {}, &profile::TimeRange::length).length();
  }
  // The first sample, in nanoseconds since 1970.
  std::optional<u64> start() const {
    const auto& clock = snapshot->run->clock_reference;
    const profile::TimeRange& span = snapshot->spans.front();
    if (!clock || span.empty() || span.first == 0) return std::nullopt;
    return clock->time_of_day + (span.first - clock->clock_time);
  }
};

}  // namespace hotline::exports

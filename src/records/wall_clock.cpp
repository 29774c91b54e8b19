#include "records/wall_clock.h"

#include <algorithm>
#include <chrono>

namespace hotline::records {
namespace {

constexpr i64 one_second_ns = 1'000'000'000;

// A damaged recording may hold any numbers, so all the sums here wrap.
i64 wrapping_sum(u64 first, u64 second) { return static_cast<i64>(first + second); }

// What to add to CLOCK_MONOTONIC to get the time of day. It grows when the machine is suspended.
i64 present_offset() {
  using namespace std::chrono;
  return nanoseconds(system_clock::now().time_since_epoch() -
                     steady_clock::now().time_since_epoch())
      .count();
}

// perf's own clock also counts from the boot, and drifts a little. A recording is of this boot if
// it ended, by that clock, about when its file was written.
std::optional<i64> least_offset_in_this_boot(const RunDescription& run) {
  constexpr u64 tolerance_ns = 60 * one_second_ns;
  if (!run.written_ns || !run.last_sample_time) return std::nullopt;
  const i64 by_boot = present_offset();
  const i64 by_file = wrapping_sum(*run.written_ns, -*run.last_sample_time);
  if (static_cast<u64>(by_file) - by_boot + tolerance_ns > 2 * tolerance_ns) return std::nullopt;
  return std::min(by_boot, by_file) - one_second_ns;
}

}  // namespace

WallClock::WallClock(const RunDescription& run)
    : live_(run.live),
      least_offset_(least_offset_in_this_boot(run)),
      written_ns_(run.written_ns.value_or(0)) {
  if (const auto& clock = run.clock_reference) {
    recorded_offset_ = wrapping_sum(clock->time_of_day, -clock->clock_time);
  }
}

std::optional<i64> WallClock::exact_offset() const {
  return live_ && recorded_offset_ ? present_offset() : recorded_offset_;
}

i64 WallClock::at_latest(u64 time) const {
  const std::optional<i64> offset = exact_offset();
  return offset && time != 0 ? wrapping_sum(time, *offset) : written_ns_;
}

i64 WallClock::at_earliest(u64 time) const {
  const std::optional<i64> offset = recorded_offset_ ? exact_offset() : least_offset_;
  return offset && time != 0 ? wrapping_sum(time, *offset) : 0;
}

}  // namespace hotline::records

#include "sharing/encounters.h"

#include <numeric>

#include "base/flat_map.h"

namespace hotline::sharing {
namespace {

// What a thread gets through between two ticks, and the least that shows a direction.
constexpr u64 longest_sweep_step = 32 << 20;
constexpr u64 shortest_sweep_step = 16 << 10;
constexpr size_t visits_searched_back = 8;

Encounter encounter_of(const Visit& earlier, const Visit& later) {
  const bool is_harmless = earlier.access.touch.thread == later.access.touch.thread ||
                           (earlier.written | later.written) == 0;
  const bool overlaps = ((earlier.written & later.used) | (earlier.used & later.written)) != 0;
  using enum Encounter::Kind;
  return {&earlier, &later, is_harmless ? harmless : overlaps ? overlap : apart};
}

// How far `to` is past `from`, if it is in the same memory. It wraps.
std::optional<u64> distance_between(const Visit& from, const Visit& to) {
  const LineId& one = from.access.line;
  const LineId& other = to.access.line;
  if (one.space != other.space || one.owner != other.owner) return std::nullopt;
  return other.start - one.start;
}

// The step from each visit to its thread's next, where that and the one after go the same way as a
// sweep's do. Otherwise zero.
std::vector<i64> sweep_steps(std::span<const Visit> visits) {
  std::vector<i64> steps(visits.size());
  FlatMap<u32, std::pair<size_t, i64>> next;  // By thread: its next visit, and that one's step.
  for (size_t index = visits.size(); index-- > 0;) {
    const Access& access = visits[index].access;
    const auto [entry, is_last] = next.try_emplace(access.touch.thread, index, 0);
    auto& [following, its_step] = entry->second;
    auto step = static_cast<i64>(distance_between(visits[index], visits[following]).value_or(0));
    const auto length = static_cast<u64>(std::abs(step));
    if (length < shortest_sweep_step || length > longest_sweep_step ||
        visits[following].access.time - access.time > 3 * u64{access.tick}) {
      step = 0;
    }
    const bool is_steady = std::abs(step - its_step) < std::abs(step) / 2;
    if (is_steady) steps[index] = step;
    entry->second = {index, step};
  }
  return steps;
}

}  // namespace

std::vector<Encounter> sampled_encounters(std::span<const Visit> visits) {
  FlatMap<u32, profile::TimeRange> lives;  // By thread.
  for (const Visit& visit : visits) {
    lives[visit.access.touch.thread].extend_to(visit.access.time - visit.access.tick);
    lives[visit.access.touch.thread].extend_to(visit.access.time + visit.access.tick);
  }
  std::vector<Encounter> encounters;
  FlatMap<LineId, const Visit*> latest;
  for (const Visit& visit : visits) {
    const Visit* earlier = std::exchange(latest[visit.access.line], &visit);
    if (earlier == nullptr) continue;
    const Access& first = earlier->access;
    const Access& second = visit.access;
    if (first.touch.thread == second.touch.thread ||
        (first.touch.cpu != second.touch.cpu && lives[first.touch.thread].contains(second.time) &&
         lives[second.touch.thread].contains(first.time))) {
      encounters.push_back(encounter_of(*earlier, visit));
    }
  }
  return encounters;
}

std::vector<Encounter> encounters_in_sweeps(std::span<const Visit> visits) {
  const std::vector<i64> steps = sweep_steps(visits);
  // A sweep may skip lines, as it does over large elements. Its steps are then multiples of that.
  FlatMap<profile::Frame, u64> strides;
  for (size_t index = 0; index < visits.size(); ++index) {
    u64& stride = strides[visits[index].access.touch.code];
    stride = std::gcd(stride, static_cast<u64>(std::abs(steps[index])));
  }
  std::vector<Encounter> encounters;
  for (size_t index = 0; index < visits.size(); ++index) {
    const Visit& visit = visits[index];
    Encounter encounter{&visit, &visit};
    for (size_t back = 1; back <= std::min(index, visits_searched_back); ++back) {
      const Visit& sweeper = visits[index - back];
      const i64 step = steps[index - back];
      const auto ahead = static_cast<i64>(distance_between(sweeper, visit).value_or(0));
      if (step == 0 || ahead == 0 || sweeper.access.touch.cpu == visit.access.touch.cpu ||
          (ahead < 0) != (step < 0) || std::abs(ahead) > std::abs(step) ||
          static_cast<u64>(std::abs(ahead)) % strides[sweeper.access.touch.code] != 0) {
        continue;
      }
      encounter = encounter_of(sweeper, visit);
      break;
    }
    if (steps[index] != 0) encounters.push_back(encounter);
  }
  return encounters;
}

}  // namespace hotline::sharing

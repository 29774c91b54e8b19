#include "capture/opening/unsampled_children.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/string_tools.h"
#include "capture/system/system_files.h"

namespace hotline::capture {
namespace {

// `with_heirs` adds the time of the children that it has waited for. Zero if it has gone.
u64 cpu_ticks_of(i32 pid, bool with_heirs) {
  constexpr size_t user_time = 11;  // Among the fields that follow the name.
  const std::string line = read_value(fmt::format("/proc/{}/stat", pid));
  const std::vector<std::string_view> fields =
      split(trim(std::string_view(line).substr(line.rfind(')') + 1)), ' ');
  const size_t end = std::min(user_time + (with_heirs ? 4 : 2), fields.size());
  u64 ticks = 0;
  for (size_t field = user_time; field < end; ++field) {
    ticks += parse_number<u64>(fields[field]).value_or(0);
  }
  return ticks;
}

}  // namespace

UnsampledChildren::UnsampledChildren(const Scope& scope, Notices& notices)
    : scope_(scope), notices_(notices) {
  for (const i32 pid : scope.pids) targets_.push_back({pid});
  for (const i32 pid : descendants_of(scope.pids)) children_.push_back({pid});
  check();
}

u64 UnsampledChildren::ticks_used(std::vector<Usage>& processes, bool with_heirs) {
  u64 used = 0;
  for (Usage& usage : processes) {
    usage.latest = std::max(usage.latest, cpu_ticks_of(usage.pid, with_heirs));
    if (!usage.at_start) usage.at_start = usage.latest;
    used += usage.latest - *usage.at_start;
  }
  return used;
}

void UnsampledChildren::check_if_due() {
  if (std::chrono::steady_clock::now() >= next_check_) check();
}

void UnsampledChildren::check() {
  constexpr u64 least_ticks = 3;
  constexpr u64 least_share = 10;  // One part in so many.
  if (children_.empty()) return;
  next_check_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
  const u64 missed = ticks_used(children_, true);
  const u64 sampled = ticks_used(targets_, false);
  if (missed < least_ticks || missed * least_share < missed + sampled) return;
  notices_.add(Severity::warning,
               fmt::format("{} has children that do {} of the work and are not sampled, since they "
                           "were there before; add --tree to take them in",
                           scope_.name, missed > sampled ? "most" : "some"));
  children_.clear();
}

}  // namespace hotline::capture

#include "text/timeline/episode_text.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "base/printable.h"
#include "text/durations.h"
#include "text/folded_name.h"

namespace hotline::text {
namespace {

using analysis::Activity;
using analysis::Episodes;

std::string nanoseconds_text(double nanoseconds) { return duration_text(nanoseconds / 1e9); }

// "4 bursts of 180 ms, every 2.0 s"
std::string occurrences_text(const Activity& activity, const Episodes& episodes) {
  constexpr std::array nouns{"burst", "stall", "serial phase"};
  const size_t count = episodes.ranges.size();
  const std::string text =
      fmt::format("{} {}{} of {}", count, nouns[static_cast<size_t>(episodes.kind)],
                  count == 1 ? "" : "s", duration_text(episodes.mean_seconds()));
  if (count == 1) {
    const u64 origin = activity.run->snapshot->start;
    return fmt::format(
        "{}, at {:.2f} s", text,
        static_cast<double>(std::max(episodes.ranges.front().first, origin) - origin) / 1e9);
  }
  if (!episodes.is_regular()) return text + ", at uneven times";
  const double interval = *episodes.interval_seconds();
  return interval >= 0.95 ? fmt::format("{}, every {:.1f} s", text, interval)
                          : fmt::format("{}, every {}", text, duration_text(interval));
}

std::vector<bool> processes_worth_a_line(const Activity& activity, size_t most) {
  std::vector<u32> order(activity.processes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](u32 index) { return activity.processes[index].cpu_time; });
  std::vector<bool> kept(order.size());
  size_t count = 0;
  for (const u32 index : order) {
    const Activity::Process& process = activity.processes[index];
    // A machine has many that were there before and did nothing.
    const bool is_bystander = process.cpu_time == 0 && process.parent == Activity::none;
    if (count >= most || is_bystander || process.life.empty()) continue;
    for (u32 next = index; next != Activity::none && !kept[next];
         next = activity.processes[next].parent) {
      kept[next] = true;
      ++count;
    }
  }
  return kept;
}

}  // namespace

std::string episodes_text(const Activity& activity, const Episodes& episodes) {
  constexpr size_t widest_name = 60;
  const auto name = [&](u32 function) {
    return folded_name(activity.name_of(function), widest_name);
  };
  const Activity::Process& process = activity.processes[episodes.process];
  const std::string times = occurrences_text(activity, episodes);
  const auto has_run = [](const Activity::Process& one) { return one.cpu_time > 0; };
  const bool has_others = std::ranges::count_if(activity.processes, has_run) > 1;
  if (episodes.kind == Episodes::Kind::burst) {
    std::string text = fmt::format("{}: {}", name(episodes.function), times);
    if (episodes.inner != Activity::none) text += ", mostly in " + name(episodes.inner);
    return has_others ? fmt::format("{} ({} {})", text, process.pid, process.brief) : text;
  }
  const Activity::Thread& thread = activity.threads[episodes.thread];
  const std::string who = has_others && thread.tid == process.pid
                              ? process.brief
                              : fmt::format("{} (thread {})", thread.name, thread.tid);
  if (episodes.function == Activity::none)
    return fmt::format("{}: {}; --wall shows why", who, times);
  if (episodes.kind == Episodes::Kind::stall) {
    return fmt::format("{}: {}, in {} waiting for {}", who, times, name(episodes.function),
                       episodes.wait);
  }
  return fmt::format("{}: {}, which is {:.0f}% of the run, mostly in {}", who, times,
                     100 * static_cast<double>(episodes.total_length()) /
                         static_cast<double>(std::max<u64>(activity.span.length(), 1)),
                     name(episodes.function));
}

std::vector<ProcessLine> lay_out_process_tree(const Activity& activity, size_t most) {
  constexpr size_t deepest_indent = 12;
  const std::vector<bool> kept = processes_worth_a_line(activity, most);
  std::vector<std::vector<u32>> children(kept.size() + 1);  // The roots are last.
  size_t left_out = 0;
  for (u32 index = kept.size(); index-- > 0;) {
    const u32 parent = activity.processes[index].parent;
    if (kept[index]) children[parent == Activity::none ? kept.size() : parent].push_back(index);
    if (!kept[index] && (parent != Activity::none || activity.processes[index].cpu_time > 0))
      ++left_out;
  }
  std::vector<ProcessLine> lines{{{{fmt::format("{:>9} {:>9} {:>9} {:>8}  {}", "Start", "Length",
                                                "CPU time", "Pid", "Process"),
                                    style::strong}}}};
  std::vector<std::pair<u32, size_t>> pending;
  for (const u32 root : children.back()) pending.emplace_back(root, 0);
  while (!pending.empty()) {
    const auto [index, depth] = pending.back();
    pending.pop_back();
    const Activity::Process& process = activity.processes[index];
    const auto since = static_cast<double>(process.life.first - activity.run->snapshot->start);
    lines.push_back({{{fmt::format("{:>7.2f} s {:>9} {:>9} {:>8}  {:{}}", since / 1e9,
                                   nanoseconds_text(static_cast<double>(process.life.length())),
                                   process.cpu_time > 0 ? nanoseconds_text(process.cpu_time) : "-",
                                   process.pid, "", 2 * std::min(depth, deepest_indent))},
                      {printable(process.brief)}},
                     index});
    for (const u32 child : children[index]) pending.emplace_back(child, depth + 1);
  }
  if (left_out > 0) {
    lines.push_back(
        {{{fmt::format("{} processes with less CPU time are left out.", left_out), style::faint}}});
  }
  return lines;
}

}  // namespace hotline::text

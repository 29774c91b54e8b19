#include "text/waits/times_comment.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analysis/waits/wait_frames.h"
#include "base/printable.h"
#include "text/durations.h"

namespace hotline::text {

std::string times_comment(const profile::Snapshot& snapshot, const analysis::Filter& filter) {
  constexpr size_t most_waits = 6;
  constexpr double least_percent = 1;
  if (snapshot.elapsed == 0) return "";
  std::string text = fmt::format("# Time: {}\n#\n", run_times_text(snapshot));
  const std::optional<records::EventIndex> wall = snapshot.run->wall_clock();
  if (!wall) return text;

  analysis::FilterCache wanted(*snapshot.modules, filter);
  std::map<std::string_view, double> times;
  double whole = 0;
  double folded = 0;
  for (const profile::Count& count : snapshot.counts) {
    if (count.metric != wall) continue;
    if (wanted.folds_away(snapshot, count)) folded += count.weight.period;
    if (!wanted.admits_task_of(snapshot, count)) continue;
    times[analysis::what_is_waited_for(snapshot.labels_of(count))] += count.weight.period;
    whole += count.weight.period;
  }
  std::vector<std::pair<std::string_view, double>> ranked(times.begin(), times.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& one) { return one.second; });
  ranked.resize(std::min(ranked.size(), most_waits));
  for (const auto& [wait, time] : ranked) {
    if (100 * time < least_percent * whole || whole == 0) break;
    const std::string what = wait.empty()    ? "running"
                             : wait == "CPU" ? "waiting for a CPU"
                                             : "blocked: " + printable(wait);
    text += fmt::format("# {:6.1f}%  {}\n", 100 * time / whole, what);
  }
  if (folded > 0) {
    text += fmt::format("# Parked threads have another {}; --parked shows them.\n",
                        duration_text(folded / 1e9));
  }
  return text + "#\n";
}

}  // namespace hotline::text

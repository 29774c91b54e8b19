#include <cmath>

#include "text/json_document.h"
#include "text/timeline/episode_text.h"

namespace hotline::text {
namespace {

using TimelineJson = nlohmann::ordered_json;

double json_seconds(double nanoseconds) { return std::round(nanoseconds / 1e3) / 1e6; }

TimelineJson time_range_json(profile::TimeRange range, u64 origin) {
  return {
      {"start_seconds", json_seconds(static_cast<double>(std::max(range.first, origin) - origin))},
      {"seconds", json_seconds(static_cast<double>(range.length()))},
      {"time", profile::time_option_text(range)}};
}

TimelineJson episodes_json(const analysis::Activity& activity, const analysis::Episodes& episodes) {
  constexpr u32 none = analysis::Activity::none;
  const auto name = [&](u32 function) {
    return function == none ? TimelineJson() : TimelineJson(activity.name_of(function));
  };
  const std::optional<double> interval = episodes.interval_seconds();
  const analysis::Activity::Process& process = activity.processes[episodes.process];
  TimelineJson json{
      {"function", name(episodes.function)},
      {"count", episodes.ranges.size()},
      {"mean_seconds", json_seconds(episodes.mean_seconds() * 1e9)},
      {"interval_seconds", interval ? TimelineJson(json_seconds(*interval * 1e9)) : TimelineJson()},
      {"is_regular", episodes.is_regular()},
      {"pid", process.pid},
      {"cmdline", process.command_line}};
  if (episodes.thread != none) json["tid"] = activity.threads[episodes.thread].tid;
  if (episodes.inner != none) json["mostly_in"] = name(episodes.inner);
  if (!episodes.wait.empty()) json["wait"] = episodes.wait;
  for (const profile::TimeRange& range : episodes.ranges) {
    json["ranges"].push_back(time_range_json(range, activity.run->snapshot->start));
  }
  return json;
}

}  // namespace

std::string timeline_json(const analysis::Activity& activity,
                          std::span<const analysis::Episodes> episodes,
                          const std::vector<Notice>& notices) {
  constexpr std::array lists{"bursts", "stalls", "serial_phases"};
  TimelineJson document = json_document(notices);
  document["elapsed_seconds"] = json_seconds(static_cast<double>(activity.span.length()));
  for (const char* list : lists) document[list] = TimelineJson::array();
  for (const analysis::Episodes& one : episodes) {
    document[lists[static_cast<size_t>(one.kind)]].push_back(episodes_json(activity, one));
  }
  document["processes"] = TimelineJson::array();
  for (const ProcessLine& line : lay_out_process_tree(activity, SIZE_MAX)) {
    if (line.process == analysis::Activity::none) continue;
    const analysis::Activity::Process& process = activity.processes[line.process];
    TimelineJson json{{"pid", process.pid},
                      {"parent", process.parent == analysis::Activity::none
                                     ? TimelineJson()
                                     : TimelineJson(activity.processes[process.parent].pid)},
                      {"cmdline", process.command_line},
                      {"cpu_seconds", json_seconds(process.cpu_time)}};
    json.update(time_range_json(process.life, activity.run->snapshot->start));
    document["processes"].push_back(std::move(json));
  }
  return json_text(document);
}

}  // namespace hotline::text

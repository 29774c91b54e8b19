#include "export/html/timeline_data.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "base/printable.h"
#include "export/html/page.h"
#include "text/timeline/episode_text.h"

namespace hotline::exports {
namespace {

using analysis::Activity;

constexpr u64 shortest_timeline = 20'000'000;
constexpr size_t most_lanes = 60;
constexpr size_t most_findings = 12;
constexpr size_t most_finding_ranges = 2000;
constexpr size_t longest_lane_label = 120;
constexpr u32 no_box = ~u32{0};

analysis::SharedActivity activity_of(const Subject& subject, records::EventIndex event) {
  profile::Snapshot snapshot = *subject.snapshot;
  if (subject.redact) {
    for (profile::ProcessLife& process : snapshot.processes) process.arguments = {};
  }
  return analysis::ActivityFinder().find(std::make_shared<profile::TimedRun>(std::move(snapshot)),
                                         event, {});
}

// By stack. One that the graph lacks has `no_box`.
std::vector<u32> boxes_of_stacks(const profile::Snapshot& snapshot, analysis::Naming naming,
                                 const analysis::FlameGraph& graph) {
  Numbering<analysis::NamedFrame::Function> functions;
  FlatMap<std::pair<u32, u32>, u32> children;
  for (u32 box = 1; box < graph.boxes().size(); ++box) {
    children.try_emplace({graph[box].parent, functions(graph[box].frame->identity())}, box);
  }
  analysis::FrameNames names(*snapshot.modules, naming);
  names.prepare(snapshot);
  std::vector<u32> boxes(snapshot.stacks.size(), analysis::FlameGraph::root);
  for (profile::StackId id = profile::empty_stack + 1; id < boxes.size(); ++id) {
    u32 box = boxes[snapshot.stacks[id].caller];
    const std::span<const analysis::NamedFrame> named = names.numbered(names.number_at(id));
    for (auto code = named.rbegin(); code != named.rend(); ++code) {
      const auto child = children.find({box, functions(code->identity())});
      if (child != children.end()) {
        box = child->second;
      } else if (!code->inlined) {
        box = no_box;
      }
    }
    boxes[id] = box;
  }
  return boxes;
}

// Zero if only the scope of all threads has it.
u32 scope_of_thread(std::span<const Scope> scopes, const std::string& name) {
  const auto scope = std::ranges::find_if(scopes, [&](const Scope& one) {
    return one.spots().query.filter.values_of(analysis::Field::comm) == std::vector{name};
  });
  return scope == scopes.end() ? 0 : scope - scopes.begin();
}

std::string_view state_of_thread(const profile::LabelSet& labels) {
  if (!profile::WaitLabel::of(labels).is_waiting()) return "running";
  return analysis::what_is_waited_for(labels) == "CPU" ? "runnable" : "blocked";
}

}  // namespace

bool PageTimeline::is_possible(const Subject& subject, records::EventIndex event) {
  const records::Event* sampled = subject.metric(event).event;
  return subject.snapshot->timeline.is_on() && subject.snapshot->spans.size() == 1 &&
         sampled != nullptr && (sampled->has(PERF_SAMPLE_TIME) || sampled->is_wall_clock()) &&
         subject.snapshot->elapsed >= shortest_timeline;
}

PageTimeline::PageTimeline(const Subject& subject, std::span<const Scope> scopes)
    : activity_(activity_of(subject, scopes.front().spots().query.metrics.front())) {
  add_costs(subject, scopes);
  // Findings are about time, which the first event tells best.
  has_findings_ = activity_->metric == subject.metrics.front();
  if (has_findings_) findings_ = analysis::find_episodes(*activity_);
  findings_.resize(std::min(findings_.size(), most_findings));
  for (analysis::Episodes& finding : findings_) {
    // After its first word, a wait may name a file or a host.
    const bool may_be_private = finding.wait.find('/') != std::string_view::npos ||
                                finding.wait.find(" socket") != std::string_view::npos;
    if (subject.redact && may_be_private) {
      finding.wait = finding.wait.substr(0, finding.wait.find(' '));
    }
  }
}

std::vector<u32> PageTimeline::choose_lanes() {
  struct Lane {
    std::string label;
    double cpu_time = 0;
    profile::TimeRange seen;
  };
  const Activity& activity = *activity_;
  const auto has_run = [](const Activity::Process& process) { return process.cpu_time > 0; };
  const bool is_by_thread = std::ranges::count_if(activity.processes, has_run) <= 2;
  std::vector<Lane> lanes;
  Numbering<std::pair<u32, i32>> numbers;
  for (const Activity::Thread& thread : activity.threads) {
    const Activity::Process& process = activity.processes[thread.process];
    const auto [number, is_new] = numbers.add({thread.process, is_by_thread ? thread.tid : 0});
    if (is_new) {
      lanes.push_back({is_by_thread ? fmt::format("{} {}", thread.tid, thread.name)
                                    : fmt::format("{} {}", process.pid, process.brief)});
    }
    if (thread.is_parked || thread.seen.empty()) continue;
    lanes[number].cpu_time += thread.cpu_time;
    lanes[number].seen.extend_to(thread.seen.first);
  }

  std::vector<u32> shown(lanes.size());
  std::iota(shown.begin(), shown.end(), 0);
  std::erase_if(shown, [&](u32 lane) { return lanes[lane].seen.empty(); });
  std::ranges::stable_sort(shown, std::greater(), [&](u32 lane) { return lanes[lane].cpu_time; });
  shown.resize(std::min(shown.size(), most_lanes));
  std::ranges::stable_sort(shown, {}, [&](u32 lane) { return lanes[lane].seen.first; });
  std::vector<u32> places(lanes.size(), shown.size());
  for (const u32 lane : shown) {
    places[lane] = lanes_.size();
    lanes_.push_back(clip_to_width(printable(lanes[lane].label), longest_lane_label));
  }
  lanes_.push_back("[others]");

  // The activity has its threads in the order in which the snapshot first names them.
  Numbering<std::pair<u32, i32>> threads;
  std::vector<u32> by_label;
  for (const process::ThreadLabel& label : activity.run->snapshot->threads) {
    const Activity::Thread& thread = activity.threads[threads({label.process, label.tid})];
    by_label.push_back(places[numbers({thread.process, is_by_thread ? thread.tid : 0})]);
  }
  return by_label;
}

void PageTimeline::add_costs(const Subject& subject, std::span<const Scope> scopes) {
  const analysis::HotSpotQuery& query = scopes.front().spots().query;
  const profile::SharedSnapshot counted =
      analysis::Attributor().attribute(subject.snapshot, query.attribution.as_sampled,
                                       query.naming(), query.reach(), subject.waits());
  const std::vector<u32> boxes =
      boxes_of_stacks(*counted, query.naming(), scopes.front().callers_first());
  const std::vector<u32> lanes = choose_lanes();
  std::vector<u32> thread_scopes;
  for (const process::ThreadLabel& thread : counted->threads) {
    thread_scopes.push_back(scope_of_thread(scopes, thread.comm));
  }

  const records::Event& event = counted->run->events[activity_->metric];
  analysis::FilterCache filter(*counted->modules, query.filter);
  Numbering<std::tuple<u32, u32, std::string_view>> tracks;
  timed_.span = activity_->span;
  timed_.grain = counted->timeline.bucket_nanoseconds();
  timed_.is_estimate = counted->timeline.is_thinned() || (timed_.grain > 1 && event.has_states());
  counted->timeline.for_each([&](const profile::TimedCount& one) {
    const auto& [time, count] = one;
    if (count.metric != activity_->metric || boxes[count.stack] == no_box ||
        filter.folds_away(*counted, count)) {
      return;
    }
    const std::string_view state =
        event.is_wall_clock() ? state_of_thread(counted->labels_of(count)) : "running";
    // Only a stretch has some of its period before its time.
    const bool is_stretch =
        event.has_states() && profile::period_within({0, time - 1}, time, count.weight.period) > 0;
    timed_.costs.push_back({time, tracks({lanes[count.thread], thread_scopes[count.thread], state}),
                            boxes[count.stack], count.weight, is_stretch});
    timed_.span.extend_to(time);
  });
  for (const auto& [lane, scope, state] : tracks.keys()) {
    tracks_.push_back({{"lane", lane}, {"scope", scope}, {"state", state}});
  }
}

Json PageTimeline::finding_data(const analysis::Episodes& episodes, NameTable& names) const {
  constexpr std::array kinds{"burst", "stall", "serial"};  // By Episodes::Kind.
  Json finding{{"kind", kinds[static_cast<size_t>(episodes.kind)]},
               {"text", printable(text::episodes_text(*activity_, episodes))},
               {"ranges", Json::array()}};
  if (episodes.function != Activity::none) {
    finding["name"] = names.number_of(activity_->functions[episodes.function]);
  }
  const auto since_start = [&](u64 time) { return time - std::min(time, timed_.span.first); };
  for (const profile::TimeRange& range :
       std::span(episodes.ranges).first(std::min(episodes.ranges.size(), most_finding_ranges))) {
    finding["ranges"].push_back({since_start(range.first), since_start(range.last)});
  }
  return finding;
}

Json PageTimeline::data(NameTable& names, std::span<const u32> page_boxes,
                        size_t most_bytes) const {
  Json timeline = timed_cost_data(timed_, page_boxes, most_bytes);
  timeline["start"] = timed_.span.first % timeline["width"].get<u64>();
  timeline["resolution"] = activity_->resolution;
  timeline["lanes"] = lanes_;
  timeline["tracks"] = tracks_;
  if (has_findings_) timeline["findings"] = Json::array();
  for (const analysis::Episodes& episodes : findings_) {
    timeline["findings"].push_back(finding_data(episodes, names));
  }
  return timeline;
}

}  // namespace hotline::exports

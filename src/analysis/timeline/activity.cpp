#include "analysis/timeline/activity.h"

#include <algorithm>

#include "analysis/names/command_lines.h"
#include "analysis/timeline/cpu_time.h"
#include "analysis/waits/wait_frames.h"

namespace hotline::analysis {
namespace {

// Returns each stack's call.
std::vector<u32> add_calls(Activity& activity, const profile::Snapshot& snapshot,
                           const FrameNames& names) {
  FlatMap<NamedFrame::Function, u32> functions;
  FlatMap<std::pair<u32, u32>, u32> calls;
  std::vector<u32> by_stack(snapshot.stacks.size(), Activity::none);
  for (profile::StackId id = profile::empty_stack + 1; id < by_stack.size(); ++id) {
    u32 call = by_stack[snapshot.stacks[id].caller];
    const std::span<const NamedFrame> named = names.numbered(names.number_at(id));
    for (auto code = named.rbegin(); code != named.rend(); ++code) {
      if (code->inlined) continue;
      const auto [function, is_new] = functions.try_emplace(code->identity(), functions.size());
      if (is_new) {
        activity.functions.push_back(*code);
        activity.names.push_back(code->readable_label());
      }
      const auto [entry, is_new_call] = calls.try_emplace({call, function->second}, calls.size());
      if (is_new_call) {
        const u32 outer = call != Activity::none ? activity.calls[call].shown : Activity::none;
        const bool defers =
            !code->is_own && outer != Activity::none && activity.functions[outer].is_own;
        activity.calls.push_back({function->second, call, defers ? outer : function->second});
      }
      call = entry->second;
    }
    by_stack[id] = call;
  }
  return by_stack;
}

// Returns each thread label's thread.
std::vector<u32> add_threads(Activity& activity, const profile::Snapshot& snapshot) {
  FlatMap<u32, u32> processes;
  for (const profile::ProcessLife& life : snapshot.processes) {
    const std::string_view arguments = life.arguments ? std::string_view(*life.arguments) : "";
    const auto parent = processes.find(life.parent);
    activity.processes.push_back(
        {life.pid,
         parent != processes.end() ? parent->second : Activity::none,
         command_line(arguments, life.name),
         brief_command_line(arguments, life.name),
         {std::max(life.start, activity.span.first),
          life.end != 0 ? std::min(life.end, activity.span.last) : activity.span.last}});
    processes.emplace(life.id, processes.size());
  }
  FlatMap<std::pair<u32, i32>, u32> threads;
  std::vector<u32> by_label;
  for (const process::ThreadLabel& label : snapshot.threads) {
    const auto [process, is_unknown] = processes.try_emplace(label.process, processes.size());
    if (is_unknown) activity.processes.push_back({.pid = label.pid, .life = activity.span});
    Activity::Process& own = activity.processes[process->second];
    if (own.brief.empty()) own.brief = own.command_line = label.comm;
    const auto [thread, is_new] = threads.try_emplace({label.process, label.tid}, threads.size());
    if (is_new) activity.threads.push_back({label.tid, {}, process->second, label.is_parked});
    activity.threads[thread->second].name = label.comm;
    by_label.push_back(thread->second);
  }
  return by_label;
}

}  // namespace

std::span<const Activity::Moment> Activity::moments_in(profile::TimeRange range) const {
  if (range.empty()) return {};
  return {std::ranges::lower_bound(moments, range.first, {}, &Moment::time),
          std::ranges::upper_bound(moments, range.last, {}, &Moment::time)};
}

std::vector<bool> Activity::calls_within(
    const std::function<bool(const NamedFrame&)>& is_wanted) const {
  std::vector<bool> wanted;
  std::ranges::transform(functions, std::back_inserter(wanted), is_wanted);
  std::vector<bool> within;
  for (const Call& call : calls) {
    within.push_back(wanted[call.function] || (call.caller != none && within[call.caller]));
  }
  return within;
}

SharedActivity ActivityFinder::find(profile::SharedTimedRun run, profile::MetricIndex metric,
                                    const Filter& filter) {
  const profile::Snapshot& snapshot = *run->snapshot;
  const records::Event& event = snapshot.run->events[metric];
  if (!names_) names_.emplace(*snapshot.modules, Naming{.inlined = false, .as_written = true});
  names_->prepare(snapshot);
  const auto result = std::make_shared<Activity>(Activity{run, metric, run->span()});
  Activity& activity = *result;
  activity.has_waits = event.is_wall_clock();
  const std::vector<u32> call_of = add_calls(activity, snapshot, *names_);
  const std::vector<u32> thread_of = add_threads(activity, snapshot);

  Filter threads = filter.of_threads();
  threads.parked = Parked::included;
  FilterCache wanted(*snapshot.modules, threads);
  activity.moments.reserve(run->timeline.size());
  double running = 0;
  run->timeline.for_each([&](const profile::TimedCount& one) {
    const profile::Count& count = one.count;
    // The idle task's samples are of nothing.
    if (count.metric != metric || snapshot.threads[count.thread].tid == 0 ||
        !wanted.admits_task_of(snapshot, count)) {
      return;
    }
    const double length = cpu_time_of(count.weight, event);
    Activity::Thread& thread = activity.threads[thread_of[count.thread]];
    const profile::LabelSet& labels = snapshot.labels_of(count);
    thread.seen.extend_to(one.time);
    if (profile::WaitLabel::of(labels).is_waiting() && event.is_wall_clock()) {
      const u64 start =
          one.time - static_cast<u64>(std::min(length, static_cast<double>(one.time)));
      activity.waits.push_back({{start, one.time},
                                call_of[count.stack],
                                thread_of[count.thread],
                                what_is_waited_for(labels)});
      return;
    }
    activity.moments.push_back(
        {one.time, static_cast<float>(length), call_of[count.stack], thread_of[count.thread]});
    thread.cpu_time += length;
    activity.processes[thread.process].cpu_time += length;
    running += length;
  });
  if (!std::ranges::is_sorted(activity.moments, {}, &Activity::Moment::time)) {
    std::ranges::stable_sort(activity.moments, {}, &Activity::Moment::time);
  }
  const double mean = running / static_cast<double>(std::max<size_t>(activity.moments.size(), 1));
  activity.resolution =
      std::max(run->timeline.bucket_nanoseconds(), static_cast<u64>(std::min(2 * mean, 1e12)));
  return result;
}

}  // namespace hotline::analysis

#include "analysis/hot_spots/parked_row.h"

#include <algorithm>

#include <fmt/format.h>

namespace hotline::analysis {

bool can_fold(const profile::Snapshot& snapshot, const HotSpotQuery& query) {
  const auto tells_waits_apart = [](Field key) {
    return key == Field::wait || key_of(key).scope == Key::Scope::code;
  };
  return query.metrics.front() == snapshot.run->wall_clock() &&
         std::ranges::any_of(query.keys, tells_waits_apart) && !contains(query.keys, Field::tid) &&
         !contains(query.keys, Field::pid);
}

void add_parked_row(HotSpots& spots) {
  constexpr double least_percent_that_matters = 0.5;
  const profile::Snapshot& snapshot = *spots.snapshot;
  const Filter& filter = spots.query.filter;
  if (filter.parked != Parked::folded || filter.tests(Key::Scope::code) || filter.names_threads()) {
    return;
  }
  Filter parked = filter;
  parked.parked = Parked::only;
  FilterCache wanted(*snapshot.modules, parked);
  profile::Weight weight;
  FlatSet<std::pair<u32, i32>> threads;
  for (const profile::Count& count : snapshot.counts) {
    if (count.metric != spots.query.metrics.front() || !wanted.admits_task_of(snapshot, count) ||
        profile::WaitLabel::of(snapshot.labels_of(count)).state != records::ThreadState::blocked) {
      continue;
    }
    weight += count.weight;
    threads.emplace(snapshot.threads[count.thread].recording, snapshot.threads[count.thread].tid);
  }
  if (threads.empty()) return;

  const std::string name = fmt::format("[{} parked threads]", threads.size());
  Task& task = spots.tasks.emplace_back(Task{.comm = "[parked]", .process_name = "[parked]"});
  task.labels[profile::Label::wait] = {profile::WaitLabel{records::ThreadState::blocked}.number(),
                                       snapshot.modules->keep(name)};
  const profile::Frame frame{snapshot.modules->wait_named(name), binary::ModuleTable::waits,
                             records::CpuMode::user};
  const Place& place = spots.places.emplace_back(name_frame(*snapshot.modules, frame, {}).back());
  const auto after = std::ranges::find_if(spots.rows, [&](const HotSpot& row) {
    return spots.percent(row) < least_percent_that_matters &&
           (!spots.query.hierarchy || row.keys == 1);
  });
  spots.rows.insert(after, {.id = hash_of(binary::ModuleTable::waits, 0),
                            .task = &task,
                            .place = &place,
                            .keys = spots.query.hierarchy ? 1 : spots.query.keys.size(),
                            .costs = Costs(spots.query.metrics.size(), {weight, weight}),
                            .parked_threads = static_cast<u32>(threads.size())});
}

}  // namespace hotline::analysis

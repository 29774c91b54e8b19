#include "capture/waits/look_schedule.h"

#include <algorithm>
#include <utility>

namespace hotline::capture {
namespace {

constexpr size_t most_active_in_a_round = 4;
constexpr size_t threads_in_a_crowd = 64;
constexpr u64 time_until_parked = 1'000'000'000;
constexpr u64 time_between_parked_turns = 5'000'000;

}  // namespace

void LookSchedule::note_activity(records::ThreadId thread, u64 now) {
  const auto [known, is_new] = threads_.try_emplace(thread.tid, Entry{thread.pid});
  known->second.active_until = now + time_until_parked;
  if (is_new) all_.push_back(thread.tid);
  if (!std::exchange(known->second.is_queued, true)) active_.push_back(thread.tid);
}

void LookSchedule::note_stillness(i32 tid) {
  const auto known = threads_.find(tid);
  if (known != threads_.end() && active_.size() > threads_in_a_crowd) {
    known->second.active_until = 0;
  }
}

std::vector<records::ThreadId> LookSchedule::take_turns(u64 now) {
  std::vector<records::ThreadId> turns;
  const auto take_from = [this](std::deque<i32>& queue) {
    const auto known = threads_.find(queue.front());
    queue.pop_front();
    return known;
  };
  for (size_t left = active_.size(); left > 0 && turns.size() < most_active_in_a_round; --left) {
    const auto known = take_from(active_);
    if (known == threads_.end()) continue;
    auto& [tid, entry] = *known;
    if (entry.active_until != 0) turns.push_back({entry.pid, tid});
    entry.is_queued = now < entry.active_until;
    if (entry.is_queued) active_.push_back(tid);
  }
  while (!all_.empty() && now >= next_parked_turn_) {
    const auto known = take_from(all_);
    if (known == threads_.end()) continue;
    all_.push_back(known->first);
    if (!known->second.is_queued) turns.push_back({known->second.pid, known->first});
    next_parked_turn_ = now + time_between_parked_turns;
  }
  return turns;
}

}  // namespace hotline::capture

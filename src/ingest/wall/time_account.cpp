#include "ingest/wall/time_account.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hotline::ingest {
namespace {

using enum records::ThreadState;

constexpr u64 millisecond = 1'000'000;
// Samples come unevenly, so this much running time is kept back for the next.
constexpr u64 running_time_kept_back = 4 * millisecond;
constexpr u64 longest_interval = 20 * millisecond;
constexpr u64 intervals_in_a_long_wait = 4;
constexpr size_t sightings_to_share_by = 16;
constexpr u64 longest_unsettled = 1000 * millisecond;
// Sightings that would each have to stand for more intervals than this have missed something.
constexpr double most_intervals_stood_for = 3;

}  // namespace

void TimeAccount::enter(records::ThreadState state, u64 time) {
  end_stretch(time);
  of_this_wait_.clear();
  state_ = state;
  since_ = billed_until_;
}

void TimeAccount::switch_in(u64 time) {
  if (!state_) state_ = blocked;
  enter(running, time);
}

void TimeAccount::switch_out(u64 time, bool is_preempted) {
  if (!state_) state_ = running;
  enter(is_preempted ? runnable : blocked, time);
}

u64 TimeAccount::take_running_time(u64 time, u64 period) {
  if (!state_) state_ = running;
  enter(running, time);
  const u64 taken = std::min(period, running_);
  running_ -= taken;
  return taken;
}

void TimeAccount::sight(Whereabouts seen, u64 start, u64 end, u64 interval) {
  interval = std::min(interval, longest_interval);
  usual_interval_ = (7 * usual_interval_ + interval) / 8;
  if (!state_ && seen.state == blocked) state_ = blocked;
  if (state_ != blocked || start < since_) return;
  // However long a wait is, its first sighting of each kind is all that it takes.
  if (is_long_wait(end) && !of_this_wait_.empty() && of_this_wait_.back().seen.state == seen.state)
    return;
  of_this_wait_.push_back({std::move(seen), end, interval});
}

bool TimeAccount::is_long_wait(u64 time) const {
  return billed_until_ != since_ || time >= since_ + intervals_in_a_long_wait * usual_interval_;
}

void TimeAccount::end_stretch(u64 time) {
  time = std::max(time, billed_until_);
  if (state_ == blocked && is_long_wait(time)) return bill_long_wait(time);
  const u64 length = time - std::exchange(billed_until_, time);
  (state_ == blocked ? short_waits_ : state_ == runnable ? runnable_ : running_) += length;
  if (state_ == blocked) ++short_wait_count_;
  for (Sighting& sighting : of_this_wait_) {
    sighting.wait_length = std::max<u64>(length, 1);
    of_short_waits_.push_back(std::move(sighting));
  }
  of_this_wait_.clear();
}

// A thread that has been woken still has to get a CPU, and no record marks the moment between.
void TimeAccount::bill_long_wait(u64 time) {
  const auto state_of = [](const Sighting& sighting) { return sighting.seen.state; };
  const auto asleep = std::ranges::find(of_this_wait_, blocked, state_of);
  u64 woken = time;
  if (!of_this_wait_.empty() && of_this_wait_.back().seen.state == runnable) {
    auto first = of_this_wait_.end() - 1;
    while (first != of_this_wait_.begin() && state_of(first[-1]) == runnable) --first;
    woken =
        std::clamp(first->time - std::min(first->time, first->interval / 2), billed_until_, time);
  }
  bill_wait(asleep != of_this_wait_.end() ? asleep->seen : Whereabouts{blocked},
            woken - billed_until_, time - woken);
  billed_until_ = time;
}

void TimeAccount::settle_short_waits(bool must) {
  if (short_wait_count_ == 0 || (!must && of_short_waits_.size() < sightings_to_share_by)) return;
  std::vector<Sighting> sightings = std::exchange(of_short_waits_, {});
  const auto sum_of = [&](const auto& part) {
    double sum = 0;
    for (const Sighting& sighting : sightings)
      sum += static_cast<double>(std::invoke(part, sighting));
    return sum;
  };
  const double looked_at = sum_of(&Sighting::interval);
  std::erase_if(sightings, [](const Sighting& sighting) { return sighting.seen.state != blocked; });
  const double seen_asleep = sum_of(&Sighting::interval);
  const auto whole = static_cast<double>(short_waits_);
  const double awake = looked_at > 0 ? whole * (1 - seen_asleep / looked_at) : 0;
  const auto count = static_cast<double>(std::exchange(short_wait_count_, 0));
  usual_wake_up_ += (awake / count - usual_wake_up_) / 4;
  usual_unseen_end_ += ((whole - seen_asleep) / count - usual_unseen_end_) / 4;

  // The end of a wait shows no stack: the thread is awake by then, or runs before the look is over.
  const auto part_of = [](double time, const Sighting& sighting) {
    return std::min(time / static_cast<double>(sighting.wait_length),
                    1 - 1 / most_intervals_stood_for);
  };
  const auto weight_of = [&](const Sighting& sighting) {
    const double unseen_end = std::max(usual_wake_up_, usual_unseen_end_);
    return static_cast<double>(sighting.interval) / (1 - part_of(unseen_end, sighting));
  };
  const double scale =
      std::min(whole, most_intervals_stood_for * seen_asleep) / std::max(sum_of(weight_of), 1.0);
  double asleep_left = whole - awake;
  for (const Sighting& sighting : sightings) {
    const u64 share = std::min<u64>(std::llround(scale * weight_of(sighting)), short_waits_);
    const auto woken =
        static_cast<u64>(static_cast<double>(share) * part_of(usual_wake_up_, sighting));
    bill_wait(sighting.seen, share - woken, woken);
    short_waits_ -= share;
    asleep_left -= static_cast<double>(share - woken);
  }
  const u64 asleep = std::min(static_cast<u64>(std::max(asleep_left, 0.0)), short_waits_);
  bill_wait({blocked}, asleep, std::exchange(short_waits_, 0) - asleep);
}

// A thread that waits for a CPU after a wait is still at that wait's stack.
void TimeAccount::bill_wait(const Whereabouts& seen, u64 asleep, u64 awake) const {
  if (asleep > 0) bill_(seen, asleep);
  if (awake > 0) bill_({runnable, nullptr, seen.stack, seen.truncation}, awake);
}

void TimeAccount::bill_unseen(records::ThreadState state, u64 nanoseconds) const {
  if (nanoseconds > 0) bill_({.state = state}, nanoseconds);
}

void TimeAccount::settle(u64 time, bool is_final) {
  if (!state_ && !is_final) return;
  time = std::max(time, billed_until_);
  // A wait that goes on is billed as it does, ever less often, once it has been seen.
  const u64 patience = of_this_wait_.empty() ? 5 * longest_unsettled
                                             : std::min((time - since_) / 4, longest_unsettled);
  const bool is_due = is_long_wait(time) && time - billed_until_ >= patience;
  if (state_ != blocked || is_due || is_final) end_stretch(time);

  const u64 kept_back = is_final ? 0 : std::min(running_, running_time_kept_back);
  bill_unseen(running, std::exchange(running_, kept_back) - kept_back);
  bill_unseen(runnable, std::exchange(runnable_, 0));
  const bool must = is_final || time - settled_ >= longest_unsettled;
  settle_short_waits(must);
  if (must) settled_ = time;
}

}  // namespace hotline::ingest

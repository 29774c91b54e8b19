#include "ingest/wall/time_account.h"

#include <algorithm>
#include <utility>

namespace hotline::ingest {
namespace {

using enum records::ThreadState;

constexpr u64 millisecond = 1'000'000;
// Samples come unevenly, so at least this much running time is kept back for the next.
constexpr u64 running_time_kept_back = 4 * millisecond;
constexpr u64 longest_interval = 20 * millisecond;
constexpr u64 intervals_in_a_long_wait = 4;
// A look takes so much of a shorter wait that departures tell more.
constexpr u64 longest_brief_wait = millisecond / 10;
constexpr u64 longest_unsettled = 1000 * millisecond;

records::ThreadState state_seen(const Sighting& sighting) { return sighting.seen.state; }

}  // namespace

void TimeAccount::enter(records::ThreadState state, u64 time) {
  end_stretch(time);
  looks_.clear();
  departure_.reset();
  woken_.reset();
  state_ = state;
  since_ = billed_until_;
}

void TimeAccount::switch_in(u64 time) {
  if (!state_) state_ = blocked;
  enter(running, time);
  next_departure_.reset();
}

void TimeAccount::switch_out(u64 time, bool is_preempted) {
  if (!state_) state_ = running;
  enter(is_preempted ? runnable : blocked, time);
  departure_ = std::exchange(next_departure_, std::nullopt);
  if (departure_ && is_preempted)
    departure_->seen = {
        runnable, {}, std::move(departure_->seen.stack), departure_->seen.truncation};
}

u64 TimeAccount::take_running_time(u64 time, u64 period) {
  if (!state_) state_ = running;
  state_ == running ? end_stretch(time) : enter(running, time);
  last_period_ = period;
  const u64 taken = std::min(period, running_);
  running_ -= taken;
  return taken;
}

void TimeAccount::sight(Whereabouts seen, u64 start, u64 end, u64 interval) {
  interval = std::min(interval, longest_interval);
  usual_interval_ = (7 * usual_interval_ + interval) / 8;
  if (!state_ && seen.state == blocked) state_ = blocked;
  if (!has_been_blocked_since(start)) return;
  // However long a wait is, its first look of each kind is all that it takes. But a lock may not
  // have had a holder at that moment.
  if (is_long_wait(end) && !looks_.empty() && looks_.back().seen.state == seen.state &&
      looks_.back().seen.wait.kind >= seen.wait.kind) {
    return;
  }
  looks_.push_back({std::move(seen), end, interval});
}

void TimeAccount::depart(Whereabouts seen, u64 switches) {
  has_departures_ = true;
  next_departure_ = {.seen = std::move(seen), .interval = switches};
}

bool TimeAccount::wake(u64 time) {
  if (state_ != blocked || woken_) return false;
  woken_ = time;
  return true;
}

const Whereabouts* TimeAccount::present_wait() const {
  const Whereabouts* best = nullptr;
  for (const Sighting& look : looks_) {
    if (state_seen(look) == blocked && (best == nullptr || look.seen.wait.kind > best->wait.kind)) {
      best = &look.seen;
    }
  }
  const bool has_stack = best != nullptr && !best->stack.empty();
  return departure_ && !has_stack ? &departure_->seen : best;
}

bool TimeAccount::is_long_wait(u64 time) const {
  return billed_until_ != since_ || time >= since_ + intervals_in_a_long_wait * usual_interval_;
}

void TimeAccount::end_stretch(u64 time) {
  time = std::max(time, billed_until_);
  if (state_ == blocked && is_long_wait(time)) return bill_long_wait(time);
  const u64 length = time - std::exchange(billed_until_, time);
  if (state_ == blocked) {
    (has_departures_ && length < longest_brief_wait ? brief_waits_ : short_waits_)
        .add(length, time, std::exchange(looks_, {}), std::exchange(departure_, std::nullopt));
  } else if (state_ == runnable && departure_) {
    if (length > 0) bill_(departure_->seen, length, time);
  } else if (state_ == runnable) {
    runnable_ += length;
    if (runnable_ >= millisecond) bill_({runnable}, std::exchange(runnable_, 0), time);
  } else {
    running_ += length;
    last_ran_ = time;
    const u64 kept_back = std::max(running_time_kept_back, 2 * last_period_);
    if (running_ > 2 * kept_back) bill_unsampled_running(kept_back, time - kept_back);
  }
}

// A thread that has been woken still has to get a CPU, and mostly no record marks the moment
// between.
void TimeAccount::bill_long_wait(u64 time) {
  u64 woken = time;
  if (woken_) {
    woken = *woken_;
  } else if (!looks_.empty() && state_seen(looks_.back()) == runnable) {
    auto first = looks_.end() - 1;
    while (first != looks_.begin() && state_seen(first[-1]) == runnable) --first;
    woken = first->time - std::min(first->time, first->interval / 2);
  }
  woken = std::clamp(woken, billed_until_, time);
  const Whereabouts* seen = present_wait();
  bill_wait(bill_, seen != nullptr ? *seen : Whereabouts{blocked}, woken - billed_until_,
            time - woken, time);
  billed_until_ = time;
}

void TimeAccount::bill_unsampled_running(u64 kept_back, u64 time) {
  if (running_ > kept_back) bill_({running}, std::exchange(running_, kept_back) - kept_back, time);
}

void TimeAccount::settle(u64 time, bool is_final, u64 longest_piece) {
  if (!state_ && !is_final) return;
  time = std::max(time, billed_until_);
  // One that has yet to be seen may still get a stack.
  const u64 patience = present_wait() == nullptr ? 5 * longest_unsettled
                                                 : std::min((time - since_) / 4, longest_piece);
  const bool is_due = is_long_wait(time) && time - billed_until_ >= patience;
  if (state_ != blocked || is_due || is_final) end_stretch(time);

  const bool must = is_final || time - settled_ >= longest_unsettled;
  if (is_final) bill_unsampled_running(0, last_ran_);
  if (must && runnable_ > 0) bill_({runnable}, std::exchange(runnable_, 0), time);
  short_waits_.settle(must, bill_);
  brief_waits_.settle(must, bill_);
  if (must) settled_ = time;
}

}  // namespace hotline::ingest

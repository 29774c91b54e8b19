#pragma once

// All of one thread's time. Switch records give the exact length of each stretch on and off a CPU.
// Samples say where the running time went, and looks and departures where the thread was blocked:
//
//   a long wait    is seen, and has its own length
//   short waits    share their exact total: see short_waits.h
//
// Time that nothing stands for is billed to a marker, and never to some other stack.

#include <optional>

#include "ingest/wall/short_waits.h"

namespace hotline::ingest {

// Times are those of the records, and never go back.
class TimeAccount {
 public:
  // Without a state, the first record says what it has been since `start`.
  TimeAccount(u64 start, std::optional<records::ThreadState> state, Bill bill)
      : bill_(std::move(bill)),
        state_(state),
        since_(start),
        billed_until_(start),
        settled_(start) {}

  void switch_in(u64 time);
  void switch_out(u64 time, bool is_preempted);
  // How much running time a sample stands for, which is at most `period`. The caller bills that.
  u64 take_running_time(u64 time, u64 period);
  // A look from `start` to `end`, which came `interval` after the one before.
  void sight(Whereabouts seen, u64 start, u64 end, u64 interval);
  // The stack with which it is about to be switched out, as one of so many `switches`.
  void depart(Whereabouts seen, u64 switches);
  // Another thread has woken it. False unless it was asleep.
  bool wake(u64 time);

  // Bills what there is enough evidence on. With `is_final`, that is all. A wait that goes on is
  // billed in ever longer pieces, up to `longest_piece`.
  void settle(u64 time, bool is_final, u64 longest_piece = 1'000'000'000);

  std::optional<records::ThreadState> state() const { return state_; }
  // When it entered that state.
  u64 since() const { return since_; }
  bool has_been_blocked_since(u64 time) const {
    return state_ == records::ThreadState::blocked && since_ <= time;
  }
  // Null unless it is off its CPU, and has been seen there.
  const Whereabouts* present_wait() const;

 private:
  void enter(records::ThreadState state, u64 time);
  void end_stretch(u64 time);
  bool is_long_wait(u64 time) const;
  void bill_long_wait(u64 time);
  void bill_unsampled_running(u64 kept_back, u64 time);

  Bill bill_;
  std::optional<records::ThreadState> state_;
  u64 since_;
  u64 billed_until_;  // Of the present stretch: it has been billed, or added to a sum below.
  u64 settled_;       // When short waits last had to be.
  u64 usual_interval_ = 1'000'000;
  u64 last_period_ = 0;

  std::vector<Sighting> looks_;  // These three are of the present stretch.
  std::optional<Sighting> departure_;
  std::optional<u64> woken_;
  std::optional<Sighting> next_departure_;
  bool has_departures_ = false;

  u64 running_ = 0;  // None of these has been billed.
  u64 runnable_ = 0;
  u64 last_ran_ = 0;
  ShortWaits short_waits_{ShortWaits::Trust::looks};
  ShortWaits brief_waits_{ShortWaits::Trust::departures};
};

}  // namespace hotline::ingest

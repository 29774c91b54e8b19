#pragma once

// All of one thread's time. Switch records give the exact length of each stretch on and off a CPU.
// Timer samples say where the running time went, and sightings where the thread was blocked:
//
//   a long wait    is seen, and has its own length
//   short waits    are seen in proportion to their time, so those seen share the exact total
//
// Time that nothing stands for is billed to a marker, and never to some other stack.

#include <functional>
#include <optional>
#include <vector>

#include "profile/sample.h"
#include "records/thread_state.h"

namespace hotline::ingest {

// Where a thread was, and why.
struct Whereabouts {
  records::ThreadState state = records::ThreadState::running;
  const char* wait = nullptr;                // As in profile::LabelValue.
  std::vector<profile::SampledFrame> stack;  // Empty if it was not seen.
  u8 truncation = 0;
};

// Times are those of the records, and never go back.
class TimeAccount {
 public:
  using Bill = std::function<void(const Whereabouts&, u64 nanoseconds)>;

  // Without a state, the first record says what it has been since `start`.
  TimeAccount(u64 start, std::optional<records::ThreadState> state, Bill bill)
      : bill_(std::move(bill)),
        state_(state),
        since_(start),
        billed_until_(start),
        settled_(start) {}

  void switch_in(u64 time);
  void switch_out(u64 time, bool is_preempted);
  // How much running time a timer sample stands for. The caller bills that.
  u64 take_running_time(u64 time, u64 period);
  // A look from `start` to `end`, which came `interval` after the one before.
  void sight(Whereabouts seen, u64 start, u64 end, u64 interval);

  // Bills what there is enough evidence on. With `is_final`, that is all.
  void settle(u64 time, bool is_final);

 private:
  struct Sighting {
    Whereabouts seen;
    u64 time = 0;
    u64 interval = 0;
    u64 wait_length = 0;  // Known once the wait is over.
  };

  void enter(records::ThreadState state, u64 time);
  void end_stretch(u64 time);
  bool is_long_wait(u64 time) const;
  void bill_long_wait(u64 time);
  void settle_short_waits(bool must);
  void bill_wait(const Whereabouts& seen, u64 asleep, u64 awake) const;
  void bill_unseen(records::ThreadState state, u64 nanoseconds) const;

  Bill bill_;
  std::optional<records::ThreadState> state_;
  u64 since_;
  u64 billed_until_;  // Of the present stretch: it has been billed, or added to a sum below.
  u64 settled_;       // When short waits last were.
  u64 usual_interval_ = 1'000'000;
  std::vector<Sighting> of_this_wait_;

  u64 running_ = 0;  // None of these three sums has been billed.
  u64 runnable_ = 0;
  u64 short_waits_ = 0;
  u64 short_wait_count_ = 0;
  // In a short wait: from being woken to running, and the part in which no look gets a stack.
  double usual_wake_up_ = 0;
  double usual_unseen_end_ = 0;
  std::vector<Sighting> of_short_waits_;
};

}  // namespace hotline::ingest

#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <mutex>

#include "base/file.h"
#include "base/notices.h"
#include "capture/request.h"

namespace hotline::capture {

// Says when a run's events count: by the times of -D, and by the commands of perf's --control.
class Gate {
 public:
  struct Actions {
    std::function<void(bool is_open)> switch_events;
    std::function<void()> stop;
  };

  // Throws Error if the control channel cannot be used. `notices` must outlive it.
  Gate(const Gating& gating, Notices& notices);

  // Any thread. The times of -D count from the first call.
  void start();

  // The next three are for the one thread that waits for the run. The descriptor is -1 if no
  // command can come.
  int descriptor() const { return commands_.get(); }
  std::chrono::milliseconds time_to_next_change() const;
  // A command is acknowledged only once it has taken effect.
  void update(const Actions& actions);

  // Any thread. Times are those of samples.
  bool was_open_at(u64 time) const { return open_time_between(time, time + 1) != 0; }
  u64 open_time_between(u64 start, u64 end) const;
  // Whether `snapshot` has been sent since the last call.
  bool take_snapshot_request() { return wants_snapshot_.exchange(false); }

 private:
  struct Opening {
    u64 start = 0;
    u64 end = UINT64_MAX;
  };

  void open_channel(std::string_view control);
  void read_commands(const Actions& actions);
  void obey(std::string_view command, const Actions& actions);
  void set_open(bool is_open, const Actions& actions);

  Notices& notices_;
  std::deque<u64> changes_;
  bool opens_next_ = true;
  std::atomic<u64> start_ = 0;
  Descriptor commands_;
  Descriptor acknowledgements_;
  std::string unfinished_command_;
  bool is_open_;
  std::atomic<bool> wants_snapshot_ = false;

  mutable std::mutex mutex_;
  std::deque<Opening> openings_;  // The latest.
};

}  // namespace hotline::capture

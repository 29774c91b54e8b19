#pragma once

#include "base/flat_map.h"
#include "ingest/wall/time_account.h"

namespace hotline::ingest {

// What can be proved of who holds which lock, from looks and switch records.
//
// Releasing a lock that has sleeping waiters wakes one. So whoever is seen to hold it has done so
// since one of its waiters last woke, and its samples since then are of the time that it held it.
class LockHolders {
 public:
  using AccountOf = std::function<const TimeAccount*(i32 tid)>;

  explicit LockHolders(AccountOf account_of) : account_of_(std::move(account_of)) {}

  void note_wake_up(i32 tid, u64 time);
  void forget(i32 tid) { waiters_.erase(tid); }

  // `holder` was seen at `time` to hold what `waiter`, which is blocked, waits for. Returns since
  // when it is known to have.
  u64 note_hold(i32 pid, const records::Wait& wait, i32 waiter, i32 holder, u64 time);

  // It waits, with no timeout, for a thread that in the end waits for it.
  bool is_deadlocked(i32 waiter) const;

 private:
  using LockId = std::pair<i32, u64>;  // The process, or zero if it is shared, and the address.

  struct Lock {
    i32 holder = 0;
    u64 held_since = 0;
    u64 last_wake_up = 0;
  };

  struct Waiter {
    std::vector<LockId> locks;  // The last few that it has waited for.
    i32 holder = 0;
    u64 seen_at = 0;
    bool has_timeout = false;
  };

  AccountOf account_of_;
  FlatMap<LockId, Lock> locks_;
  FlatMap<i32, Waiter> waiters_;
};

}  // namespace hotline::ingest

#include "ingest/wall/lock_holders.h"

#include <algorithm>

namespace hotline::ingest {

void LockHolders::note_wake_up(i32 tid, u64 time) {
  const auto waiter = waiters_.find(tid);
  if (waiter == waiters_.end()) return;
  for (const LockId& id : waiter->second.locks) {
    if (const auto lock = locks_.find(id); lock != locks_.end()) lock->second.last_wake_up = time;
  }
}

u64 LockHolders::note_hold(i32 pid, const records::Wait& wait, i32 waiter, i32 holder, u64 time) {
  constexpr size_t most_locks = 1 << 16;
  constexpr size_t most_locks_of_a_waiter = 8;
  const LockId id(wait.is_shared ? 0 : pid, wait.argument);
  Waiter& known = waiters_[waiter];
  known.holder = holder;
  known.seen_at = time;
  known.has_timeout = wait.has_timeout;
  if (std::ranges::count(known.locks, id) == 0) known.locks.push_back(id);
  if (known.locks.size() > most_locks_of_a_waiter) known.locks.erase(known.locks.begin());

  if (locks_.size() > most_locks) locks_.clear();
  Lock& lock = locks_[id];
  const u64 since = std::max(account_of_(waiter)->since(), lock.last_wake_up);
  const bool is_same_hold = lock.holder == holder && lock.held_since >= lock.last_wake_up;
  lock.holder = holder;
  return lock.held_since = is_same_hold ? std::min(lock.held_since, since) : since;
}

// Each link must have been seen while both its ends were in the waits that they are still in.
bool LockHolders::is_deadlocked(i32 waiter) const {
  i32 next = waiter;
  for (size_t links = 0; links < waiters_.size(); ++links) {
    const auto link = waiters_.find(next);
    if (link == waiters_.end() || link->second.has_timeout) return false;
    for (const i32 tid : {next, link->second.holder}) {
      const TimeAccount* account = account_of_(tid);
      if (account == nullptr || !account->has_been_blocked_since(link->second.seen_at))
        return false;
    }
    next = link->second.holder;
    if (next == waiter) return true;
  }
  return false;
}

}  // namespace hotline::ingest

#pragma once

// What a wall-clock sample says of its thread. Recordings store these numbers, so they never
// change.

#include <string_view>

#include "base/bytes.h"

namespace hotline::records {

enum class ThreadState : u8 { running, runnable, blocked };

// "running", "runnable" or "blocked".
std::string_view name_of(ThreadState state);

// From `futex` on, each says more of a futex than those before it.
enum class WaitKind : u8 {
  unknown,
  other,
  disk,      // A file, or a page fault.
  transfer,  // A pipe, a socket or a terminal.
  sleep,
  poll,
  event,  // A connection, a signal or a child.
  join,
  futex,
  condition,
  semaphore,
  barrier,
  lock,  // Of a file, or one that is known by the function that takes it.
  rwlock,
  mutex,
};

// The word for a kind of futex: "mutex", "condition".
std::string_view name_of(WaitKind kind);
constexpr bool is_lock(WaitKind kind) { return kind >= WaitKind::lock; }

// What a blocked thread waits for.
struct Wait {
  WaitKind kind = WaitKind::unknown;
  std::string_view text;   // "sleep", "fsync /var/log/app", "mutex". Empty if it is not known.
  u64 argument = 0;        // Its call's first, or else the address of the lock.
  bool is_shared = false;  // Other processes may wait at that address too.
  bool has_timeout = false;
  bool has_holder = false;    // The lock says who holds it.
  bool is_lock_word = false;  // The futex is used as the C library's plain locks use theirs.

  bool is_at_address() const { return kind >= WaitKind::futex && argument != 0; }
};

// Whose stack a sample has: that of the thread whose time it is, or of one that kept it waiting.
enum class Role : u8 { own, holder, waker };

// The raw field of a sample of `wall-clock` or `waited-for`.
struct StateNote {
  ThreadState state = ThreadState::running;
  Role role = Role::own;
  bool is_deadlock = false;
  Wait wait;       // For a holder or a waker, that of the waiter.
  i32 waiter = 0;  // Only for those.
  // A wait is written once it has a length. Its time ended so long before that of its record.
  u64 lag = 0;
  u64 wait_length = 0;  // As profile::Sample has it. It is not stored.
};

// With the padding that a raw field needs. Whatever follows the text is for later versions.
ByteBuffer encode_state(const StateNote& note);
// The text points into `raw`. Throws Malformed.
StateNote decode_state(Bytes raw);

}  // namespace hotline::records

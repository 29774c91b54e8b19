#include "records/thread_state.h"

#include <array>

#include "base/byte_cursor.h"
#include "base/error.h"

namespace hotline::records {
namespace {

// Most samples are of running threads, and have only this.
struct NoteHead {
  ThreadState state;
  Role role;
  WaitKind kind;
  u8 flags;
};

enum NoteFlag : u8 { deadlock = 1, shared = 2, timeout = 4, holder = 8, lock_word = 16 };

}  // namespace

std::string_view name_of(ThreadState state) {
  constexpr std::array names{"running", "runnable", "blocked"};
  return names[static_cast<size_t>(state)];
}

std::string_view name_of(WaitKind kind) {
  constexpr std::array names{"join",    "futex", "condition", "semaphore",
                             "barrier", "lock",  "rwlock",    "mutex"};
  return kind < WaitKind::join
             ? ""
             : names[static_cast<size_t>(kind) - static_cast<size_t>(WaitKind::join)];
}

ByteBuffer encode_state(const StateNote& note) {
  const Wait& wait = note.wait;
  const int flags = (note.is_deadlock ? deadlock : 0) | (wait.is_shared ? shared : 0) |
                    (wait.has_timeout ? timeout : 0) | (wait.has_holder ? holder : 0) |
                    (wait.is_lock_word ? lock_word : 0);
  ByteBuffer raw;
  append(raw, NoteHead{note.state, note.role, wait.kind, static_cast<u8>(flags)});
  if (wait.kind == WaitKind::unknown && note.lag == 0 && note.waiter == 0) return raw;
  append(raw, note.waiter);
  append(raw, std::array{wait.argument, note.lag});
  append_bytes(raw, bytes_of(wait.text));
  raw.resize(align_up(raw.size() + 1 + sizeof(u32), sizeof(u64)) - sizeof(u32));
  return raw;
}

StateNote decode_state(Bytes raw) {
  ByteCursor cursor(raw);
  const auto [state, role, kind, flags] = cursor.read<NoteHead>();
  if (state > ThreadState::blocked || role > Role::waker || kind > WaitKind::mutex) {
    throw Malformed("A wall-clock sample has no state");
  }
  StateNote note{state,
                 role,
                 (flags & deadlock) != 0,
                 {.kind = kind,
                  .is_shared = (flags & shared) != 0,
                  .has_timeout = (flags & timeout) != 0,
                  .has_holder = (flags & holder) != 0,
                  .is_lock_word = (flags & lock_word) != 0}};
  if (cursor.rest().empty()) return note;
  note.waiter = cursor.read<i32>();
  note.wait.argument = cursor.read<u64>();
  note.lag = cursor.read<u64>();
  const std::string_view text = text_of(cursor.rest());
  note.wait.text = text.substr(0, text.find('\0'));
  return note;
}

}  // namespace hotline::records

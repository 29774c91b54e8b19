#pragma once

#include <optional>
#include <string_view>

#include "base/bytes.h"

namespace hotline::records {

// Recordings store these numbers, so they never change.
enum class ThreadState : u8 { running, runnable, blocked };

// "running", "runnable" or "blocked".
std::string_view name_of(ThreadState state);

// What the raw field of a wall-clock sample says: a byte for the state, and then text that ends in
// a zero. Whatever follows that is for later versions.
struct StateNote {
  ThreadState state = ThreadState::running;
  std::string_view wait;  // What a blocked thread waits for. Empty if that is not known.
};

// With the padding that a raw field needs.
ByteBuffer encode_state(const StateNote& note);
// The text points into `raw`. Throws Malformed.
StateNote decode_state(Bytes raw);

}  // namespace hotline::records

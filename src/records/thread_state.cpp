#include "records/thread_state.h"

#include <array>

#include "base/error.h"

namespace hotline::records {

std::string_view name_of(ThreadState state) {
  constexpr std::array names{"running", "runnable", "blocked"};
  return names[static_cast<size_t>(state)];
}

ByteBuffer encode_state(const StateNote& note) {
  ByteBuffer raw{static_cast<u8>(note.state)};
  append_bytes(raw, bytes_of(note.wait));
  raw.resize(align_up(raw.size() + 1 + sizeof(u32), sizeof(u64)) - sizeof(u32));
  return raw;
}

StateNote decode_state(Bytes raw) {
  if (raw.empty() || raw[0] > static_cast<u8>(ThreadState::blocked)) {
    throw Malformed("A wall-clock sample has no state");
  }
  const std::string_view text = text_of(raw.subspan(1));
  return {ThreadState{raw[0]}, text.substr(0, text.find('\0'))};
}

}  // namespace hotline::records

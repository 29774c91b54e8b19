#include "runtime/jvm/witness.h"

#include "base/monotonic_time.h"

namespace hotline::runtime::jvm {

Witness::Witness() : first_seen_(monotonic_time()), last_seen_(first_seen_) {}

void Witness::add(u64 address, Bytes bytes) {
  places_.emplace_back(address, bytes.size());
  append_bytes(bytes_, bytes);
}

void Witness::add(u64 address, Bytes structure, Field field) {
  if (u64{field.offset} + field.size > structure.size()) return;
  add(address + field.offset, structure.subspan(field.offset, field.size));
}

bool Witness::vouches_for(const RemoteMemory& memory, u64 time) {
  return time <= last_seen_ || is_still_there(memory);
}

bool Witness::is_still_there(const RemoteMemory& memory) {
  const u64 now = monotonic_time();
  ByteBuffer present(bytes_.size());
  std::vector<RemoteMemory::Piece> pieces;
  pieces.reserve(places_.size());
  std::span<u8> rest = present;
  for (const auto& [address, size] : places_) {
    pieces.push_back({address, rest.first(size)});
    rest = rest.subspan(size);
  }
  if (memory.read_pieces(pieces) != present.size() || present != bytes_) return false;
  last_seen_ = now;
  ++sightings_;
  return true;
}

}  // namespace hotline::runtime::jvm

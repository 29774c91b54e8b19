#pragma once

#include <vector>

#include "runtime/jvm/vm_tables.h"

namespace hotline::runtime::jvm {

// The JVM frees code and classes, and uses their memory again. A witness keeps the bytes that tell
// one thing from whatever may come after it, so that a single read shows whether it is still there.
class Witness {
 public:
  Witness();

  void add(u64 address, Bytes bytes);
  void add(u64 address, Bytes structure, Field field);

  // Whether the thing is known to have lasted until `time`. It reads only if it has not done so
  // since then.
  bool vouches_for(const RemoteMemory& memory, u64 time);
  bool is_still_there(const RemoteMemory& memory);
  u64 first_seen() const { return first_seen_; }
  u64 sightings() const { return sightings_; }
  u64 last_seen() const { return last_seen_; }

 private:
  std::vector<std::pair<u64, size_t>> places_;
  ByteBuffer bytes_;
  u64 first_seen_;
  u64 last_seen_;
  u64 sightings_ = 0;
};

}  // namespace hotline::runtime::jvm

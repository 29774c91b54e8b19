#pragma once

#include <map>

#include "runtime/jvm/layout.h"

namespace hotline::runtime::jvm {

// Hundreds of stubs, such as those that copy arrays, share a few blobs. Only a list that libjvm
// keeps for itself tells them apart.
class StubNames {
 public:
  // The arguments must outlive it.
  StubNames(const RemoteMemory& memory, const Layout& layout) : memory_(memory), layout_(layout) {}

  // Empty if the list has none there, or cannot be found.
  std::string_view at(u64 address);

 private:
  struct Stub {
    u64 start = 0;
    std::string name;
  };

  void read_new_stubs();

  const RemoteMemory& memory_;
  const Layout& layout_;
  u64 newest_ = 0;
  std::map<u64, Stub> stubs_;  // By where they end.
};

}  // namespace hotline::runtime::jvm

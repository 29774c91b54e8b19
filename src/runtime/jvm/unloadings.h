#pragma once

#include "runtime/jvm/layout.h"

namespace hotline::runtime::jvm {

// Memory is read some time after a sample. If classes were unloaded meanwhile, other methods and
// other code may be where the sampled ones were. This follows the count of them that the JVM keeps
// for jstat.
class Unloadings {
 public:
  // `memory` must outlive it.
  Unloadings(const RemoteMemory& memory, const Layout& layout);

  // A time after the latest unloading before `until`, or zero if there has been none.
  u64 latest(u64 until);
  // Under -XX:-UsePerfData there is no count, and this is the only sign of one.
  void note_replaced_method();

 private:
  const RemoteMemory& memory_;
  u64 counter_ = 0;  // Its address.
  u64 count_ = 0;
  u64 counted_time_ = 0;
  u64 latest_ = 0;
};

}  // namespace hotline::runtime::jvm

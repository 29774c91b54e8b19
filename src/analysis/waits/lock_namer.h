#pragma once

#include "analysis/c2c/data_namer.h"
#include "analysis/waits/lock_id.h"
#include "profile/snapshot.h"

namespace hotline::analysis {

struct LockName {
  std::string name;      // "Registry::mu". Empty if it has none.
  std::string variable;  // "registry.mu", where a variable is known.
  int merit = 0;
};

using LockNames = FlatMap<LockId, LockName>;
using LockAnchors = FlatMap<LockId, sharing::ImageAnchor>;

// Names locks as c2c names data: a global by its symbol, and any other by the type of the pointer
// that its waiters passed. It reads debug information. For one thread.
class LockNamer {
 public:
  explicit LockNamer(const binary::ModuleTable& modules) : modules_(modules), data_(modules) {}

  LockNames name_all(const profile::Snapshot& snapshot, const LockAnchors& anchors);

  // The lock that is given to the call in the first frame.
  LockName passed_in(const c2c::Chain& chain);

  c2c::DataNamer& data() { return data_; }

 private:
  c2c::Chain chain_from_call(const profile::Snapshot& snapshot, profile::StackId stack,
                             records::WaitKind kind) const;

  const binary::ModuleTable& modules_;
  c2c::DataNamer data_;
};

}  // namespace hotline::analysis

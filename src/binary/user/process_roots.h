#pragma once

#include <map>
#include <utility>

#include "binary/place.h"

namespace hotline::binary {

struct HeldRoot {
  Root root;
  SharedDescriptor folder;  // Keeps `root` usable. Null for our own.
};

// The root folders of running processes, with one descriptor for each container.
class ProcessRoots {
 public:
  ProcessRoots();

  // Our own, if the process has the same, or has gone, or is not ours to look into.
  HeldRoot of(i32 pid);

 private:
  // A folder's mount and inode.
  using Key = std::pair<u64, u64>;

  static Key key_of(const std::string& folder);

  Key ours_;
  std::map<Key, Root> others_;
};

}  // namespace hotline::binary

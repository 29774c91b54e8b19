#pragma once

#include <list>
#include <set>

#include "base/flat_map.h"
#include "binary/module.h"
#include "binary/place.h"

namespace hotline::binary {

// Keeps the files of a live run open, so that they can be read after they are deleted or their
// container has ended.
//
// A file is held while a process that mapped it lives, and then until 128 others have taken its
// place. One that is no longer held is opened by its path when it is needed.
class HeldFiles {
 public:
  HeldFiles();

  // Notes that a process has mapped the module. Descriptors that are null leave those held.
  void hold(ModuleId module, i32 pid, SharedDescriptor file = {}, SharedDescriptor root = {});
  void end_process(i32 pid);
  void forget(const ModuleSet& retired);

 private:
  struct Held {
    SharedDescriptor file;
    SharedDescriptor root;
    size_t users = 0;
  };

  void release_beyond(size_t most_unused);

  size_t most_held_;
  FlatMap<ModuleId, Held> held_;
  FlatMap<i32, std::set<ModuleId>> mapped_by_;
  std::list<ModuleId> unused_;  // Longest unused first.
};

}  // namespace hotline::binary

#pragma once

#include <list>
#include <map>
#include <set>

#include "base/flat_map.h"
#include "binary/user/file_module.h"

namespace hotline::binary {

// Opens files through the running processes that map them, and keeps them open, so that they can
// be read after they are deleted or their container has ended.
//
// A file is held while a process that mapped it lives, and then until a hundred or so others have
// taken its place. One that is no longer held is opened by path when it is needed.
class LiveFiles {
 public:
  LiveFiles();

  LiveFile open(const MappedFile& mapping);

  // The root of a running process, or ours if that is the same or unknown. `folder` keeps it open.
  Root root_of(i32 pid, SharedDescriptor& folder);

  // `descriptor` replaces the one held for the module, unless it is null.
  void hold(ModuleId module, i32 pid, SharedDescriptor descriptor, const Root& root);
  void end_process(i32 pid);

 private:
  struct Held {
    SharedDescriptor file;
    SharedDescriptor root;
    size_t users = 0;
  };
  // The mount and the inode of a root folder.
  using RootKey = std::pair<u64, u64>;

  void release_beyond(size_t most_unused);

  size_t most_held_;
  RootKey our_root_;
  std::map<RootKey, Root> roots_;
  SharedDescriptor newest_root_;  // Until hold() takes it over.
  FlatMap<ModuleId, Held> held_;
  FlatMap<i32, std::set<ModuleId>> mapped_by_;
  std::list<ModuleId> unused_;  // Longest unused first.
};

}  // namespace hotline::binary

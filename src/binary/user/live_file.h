#pragma once

#include "binary/file_search.h"
#include "binary/user/file_identity.h"

namespace hotline::binary {

struct MappedRegion {
  i32 pid = 0;
  ProcessAddress start;
  u64 size = 0;
  i64 mapped_ns = 0;  // As in MappedFile.
};

// What became of the attempt to open a file through the running process that has mapped it.
struct LiveFile {
  std::unique_ptr<ElfFile> file;  // Null unless it is the very one that was mapped.
  SharedDescriptor descriptor;    // The one that `file` borrows.
  Root root;
  FileSearch search;
  bool needs_privilege = false;  // Root could have opened it.
};

LiveFile open_live_file(const FileIdentity& identity, const MappedRegion& region, const Root& root);

}  // namespace hotline::binary

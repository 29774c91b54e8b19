#pragma once

#include <string>

#include "binary/file_search.h"
#include "binary/module_table.h"

namespace hotline::binary {

// What a mapping says about its file, best evidence first.
struct FileIdentity {
  std::string path;  // Without " (deleted)".
  BuildId build_id;
  u64 inode = 0;
  u64 inode_generation = 0;

  static FileIdentity of(const MappedFile& mapping);

  // Nothing but its path was recorded.
  bool is_unverifiable() const { return build_id.empty() && inode == 0; }
  Objection objection() const;

  bool operator==(const FileIdentity&) const = default;
  friend size_t hash_value(const FileIdentity& identity) {
    return std::hash<std::string>()(identity.path) ^ hash_value(identity.build_id) ^ identity.inode;
  }
};

}  // namespace hotline::binary

#pragma once

#include <string>

#include "binary/file_search.h"
#include "binary/module_table.h"

namespace hotline::binary {

// What a mapping says about its file, best evidence first.
struct FileIdentity {
  std::string path;  // Without " (deleted)".
  BuildId build_id;
  BuildId content_id;
  u64 inode = 0;
  u64 inode_generation = 0;

  static FileIdentity of(const MappedFile& mapping);

  // Nothing but its path was recorded.
  bool is_unverifiable() const { return fingerprint().empty() && inode == 0; }
  const BuildId& fingerprint() const { return build_id.empty() ? content_id : build_id; }
  // `mapped_ns` is as in MappedFile.
  Objection objection(i64 mapped_ns) const;

  bool operator==(const FileIdentity&) const = default;
  friend size_t hash_value(const FileIdentity& identity) {
    return std::hash<std::string>()(identity.path) ^ hash_value(identity.fingerprint()) ^
           identity.inode;
  }
};

}  // namespace hotline::binary

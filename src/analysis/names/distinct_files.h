#pragma once

#include <string_view>

#include "base/flat_map.h"
#include "binary/module.h"

namespace hotline::analysis {

// Calls each source file of a view by the shortest end of its path that no other has: "util.c", or
// "net/util.c" beside a "disk/util.c". Paths belong to their modules, and so do the names.
class DistinctFiles {
 public:
  // Returns whether that has changed the name of an earlier file. Files of different `trees` are
  // not told apart, since they may be one file, built in two places.
  bool add(const binary::Module& module, std::string_view path, u32 tree = 0);

  // The path need not have been added.
  std::string_view name_of(const binary::Module& module, std::string_view path) const;

 private:
  FlatSet<std::pair<const char*, u32>> added_;
  FlatMap<std::pair<std::string_view, u32>, std::string_view> first_paths_;  // By ending and tree.
  FlatSet<std::string_view> ambiguous_endings_;
};

// The path without its "." and ".." parts.
std::string_view normal_path(const binary::Module& module, std::string_view path);

}  // namespace hotline::analysis

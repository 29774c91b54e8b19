#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <tuple>

#include "analysis/diff/stable_names.h"

namespace hotline::analysis {

// Follows source lines from the old build to the new, across edits and renamed files.
class MovedLines {
 public:
  // `names` must outlive it. It reads the line tables of the sampled functions that were rebuilt.
  MovedLines(const BySide<profile::SharedSnapshot>& snapshots, const StableNames& names);

  // Where a line of the old recording is now, with its file's stable name. Nothing if it is gone,
  // or if its function has no samples now.
  std::optional<binary::SourceLine> find(const NamedFrame& old_code) const;

 private:
  // An object, a function, and a file, by their stable names.
  using Scope = std::tuple<std::string_view, std::string_view, std::string_view>;
  struct Moves {
    std::string_view file;
    std::map<u32, u32> lines;
  };

  const StableNames& names_;
  std::map<Scope, Moves> moves_;
};

}  // namespace hotline::analysis

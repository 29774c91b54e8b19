#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/calls/frame_names.h"
#include "analysis/diff/side.h"

namespace hotline::analysis {

// Names for objects and functions that are the same in two recordings of different builds.
class StableNames {
 public:
  // Their modules must outlive it. It loads symbols.
  explicit StableNames(const BySide<profile::SharedSnapshot>& snapshots);

  // An object that only the old recording has takes the name of one that only the new has, if they
  // have much the same functions: app-slow and app-fast, libfoo.so.1.2 and libfoo.so.1.3.
  std::string_view object(Side side, const binary::Module& module) const;
  // Code with no name is "[unknown]", unless its address means the same in both recordings.
  std::string_view function(Side side, const NamedFrame& code) const;

  // Its source file, by as much of its path as tells it from others.
  std::string_view file(const NamedFrame& code) const {
    return files_.name_of(*code.module, code.file);
  }

  // Takes in the functions and files that are compared. Returns whether that has changed a name.
  bool tell_apart(const BySide<FrameNames>& frames);

  // Both recordings ran the very same builds of it.
  bool is_unchanged(std::string_view object) const { return unchanged_.contains(object); }

  // The new name for each old one that differs.
  const std::map<std::string_view, std::string_view>& renamed() const { return renamed_; }

 private:
  std::map<std::string_view, std::string_view> renamed_;
  std::set<std::string_view> unchanged_;
  DistinctFunctions functions_ = DistinctFunctions::across_builds();
  DistinctFiles files_;
};

}  // namespace hotline::analysis

#pragma once

#include <deque>
#include <optional>
#include <string>

#include "base/integers.h"

namespace hotline::session {

// The files that one run names as perf does, with the local time to a hundredth of a second:
// perf.data.2027010410302542.
class DatedFiles {
 public:
  DatedFiles(std::string stem, std::optional<size_t> most_files)
      : stem_(std::move(stem)), most_files_(most_files) {}

  // One that is free, and later than the last.
  std::string next_path();
  // That file is complete. The oldest of this run may then be removed.
  void keep(std::string path);

 private:
  std::string stem_;
  std::optional<size_t> most_files_;
  u64 last_hundredth_ = 0;
  std::deque<std::string> kept_;
};

}  // namespace hotline::session

#pragma once

#include <memory>
#include <mutex>

#include "analysis/c2c/report.h"

namespace hotline::analysis::c2c {

// Makes reports from snapshots of one run, and remembers the names that it has found. Any thread
// may call, but not the screen's: the first look into debug information may take seconds.
class Analyser {
 public:
  explicit Analyser(std::shared_ptr<const binary::ModuleTable> modules);
  ~Analyser();

  Report analyse(const sharing::Snapshot& snapshot, Query query);

 private:
  struct Names;

  std::shared_ptr<const binary::ModuleTable> modules_;
  std::mutex mutex_;
  std::unique_ptr<Names> names_;
};

}  // namespace hotline::analysis::c2c

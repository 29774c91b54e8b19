#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "base/notices.h"
#include "capture/opening/scope.h"

namespace hotline::capture {

// Warns when -p misses the work of a server whose children were there before hotline attached.
class UnsampledChildren {
 public:
  // The arguments must outlive it.
  UnsampledChildren(const Scope& scope, Notices& notices);

  void check_if_due();
  void check();

 private:
  // A process's CPU time, in the kernel's ticks.
  struct Usage {
    i32 pid = 0;
    std::optional<u64> at_start;
    u64 latest = 0;
  };

  static u64 ticks_used(std::vector<Usage>& processes, bool with_heirs);

  const Scope& scope_;
  Notices& notices_;
  std::vector<Usage> targets_;
  std::vector<Usage> children_;
  std::chrono::steady_clock::time_point next_check_;
};

}  // namespace hotline::capture

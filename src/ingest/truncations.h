#pragma once

#include <map>
#include <string>

#include "base/notices.h"
#include "binary/module_table.h"

namespace hotline::ingest {

// Counts the stacks that fall short of their roots, to say how many they are and what would help.
class Truncations {
 public:
  enum class Cause {
    stack_copy,
    no_unwind_information,
    implausible,
    depth_limit,
    architecture,
    kernel_limit,
    stray_frame_pointers,
    branch_records,
    precise_event,
    when_recorded,
  };

  explicit Truncations(const binary::ModuleTable& modules) : modules_(modules) {}

  void count_stack() { ++stacks_; }
  // Of the stack that was counted last. `last` holds its outermost frame.
  void count_cut(Cause cause, binary::ModuleId last);

  // Sets or updates the notice, if there is anything new to say.
  void report(Notices& notices);

 private:
  std::string explain(Cause cause) const;

  const binary::ModuleTable& modules_;
  u64 stacks_ = 0;
  u64 stacks_reported_ = 0;
  u64 cut_ = 0;
  std::map<Cause, u64> by_cause_;
  std::map<binary::ModuleId, u64> without_information_;
};

}  // namespace hotline::ingest

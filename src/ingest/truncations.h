#pragma once

#include <map>
#include <string>

#include "base/notices.h"
#include "binary/module_table.h"
#include "profile/frame.h"

namespace hotline::ingest {

// Counts the stacks that fall short of their roots, to say how many they are and what would help.
class Truncations {
 public:
  // Recordings store these numbers (see chain_marks.h), so they never change. The commonest come
  // first.
  enum class Cause : u8 {
    unrecorded = 1,
    largest_copy,
    no_unwind_information,
    fixed_copy,
    unreadable_stack,
    small_copy,
    protected_process,
    jit_code,
    other_stack,
    deep_goroutine,
    unreadable_file,
    implausible,
    lost_records,
    precise_event,
    depth_limit,
    max_stack,
    architecture,
    kernel_limit,
    stray_frame_pointers,
    branch_records,
    generated_code,
    virtual_thread,
    hidden_callers,
    chosen_depth,
  };

  // `unrecorded` for a number that this version does not know.
  static Cause cause_numbered(size_t number);

  explicit Truncations(const binary::ModuleTable& modules) : modules_(modules) {}

  void count_stack(u64 period) {
    ++stacks_;
    period_ += static_cast<double>(period);
  }
  // Of the stack that was counted last, whose outermost frame is `last`.
  void count_cut(Cause cause, const profile::Frame& last, u64 period);

  // Sets or updates the notice, if there is anything new to say.
  void report(Notices& notices);

  // The notice names only the commonest places, so the others may go with their modules.
  void mark_modules(binary::ModuleSet& in_use) const;
  void forget(const binary::ModuleSet& retired);

 private:
  struct Place {
    u64 stacks = 0;
    profile::Frame example;
    u64 lead = 0;
  };

  const profile::Frame& commonest_place(Cause cause) const;
  std::string explain(Cause cause) const;
  std::string explain_missing_information() const;

  const binary::ModuleTable& modules_;
  u64 stacks_ = 0;
  u64 stacks_reported_ = 0;
  u64 cut_ = 0;
  double period_ = 0;
  std::map<Cause, double> cut_periods_;
  std::map<Cause, std::map<binary::ModuleId, Place>> places_;
};

}  // namespace hotline::ingest

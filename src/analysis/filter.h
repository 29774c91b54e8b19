#pragma once

#include <string>
#include <vector>

#include "analysis/calls/frame_names.h"
#include "base/flat_map.h"
#include "profile/snapshot.h"

namespace hotline::analysis {

// Which samples a view is about. An empty list lets everything through.
struct Filter {
  // Who was running.
  std::vector<std::string> comms;
  std::vector<i32> pids;
  std::vector<i32> tids;
  std::vector<i32> cpus;

  // What code.
  std::vector<std::string> dsos;  // Names or paths.
  std::vector<std::string> symbols;
  std::string search;  // Part of a function's name; in any letter case, if it is all lower case.
  bool only_kernel = false;

  // Samples in such code are as if never taken: they leave the totals too.
  bool hide_kernel = false;
  bool hide_user = false;
  bool hide_idle = false;
  bool hide_unresolved = false;

  bool admits(const process::ThreadLabel& thread, i32 cpu) const;
  bool admits(const NamedFrame& code) const;
  bool hides(const NamedFrame& code) const;

  bool operator==(const Filter&) const = default;
};

// One of `names` is its function's, with or without what tells that from others of its name.
bool is_among(const NamedFrame& code, const std::vector<std::string>& names);

// The kernel runs it when it has nothing to do.
bool is_idle(const NamedFrame& code);

// Applies a filter to the counts of one snapshot. Both must outlive it. It may load symbols, so it
// is not for the screen's thread.
class CountFilter {
 public:
  CountFilter(const profile::Snapshot& snapshot, const Filter& filter)
      : snapshot_(snapshot), filter_(filter) {}

  // Its thread is wanted, and it is not hidden. For views of whole stacks, to which the function
  // that was sampled is only one among the others.
  bool in_scope(const profile::Count& count);

  // It is in scope, and the code that was sampled is wanted too.
  bool admits(const profile::Count& count);

 private:
  enum class Verdict { hidden, unwanted, wanted };

  Verdict verdict_on(const profile::Count& count);

  const profile::Snapshot& snapshot_;
  const Filter& filter_;
  FlatMap<profile::Frame, Verdict> verdicts_;
};

}  // namespace hotline::analysis

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/comparison.h"
#include "analysis/diff/contention_diff.h"
#include "commands/diff/diff_options.h"

namespace hotline::commands {

// The two recordings of `hotline diff`, opened and found fit to compare.
class RecordingPair {
 public:
  // `options` must outlive it. Throws Error, also if they have no event in common.
  RecordingPair(const analysis::BySide<std::string>& paths, const DiffOptions& options,
                std::shared_ptr<Notices> notices);

  bool has_stacks() const;

  struct Compared {
    std::shared_ptr<analysis::Comparison> code;
    std::optional<analysis::ContentionDiff> contention;  // If cache lines are compared.
  };
  // Reads them, once. Throws Error.
  Compared read();

 private:
  bool wants_cache_lines() const;
  void match_events();
  analysis::ComparedRun read_side(analysis::Side side, analysis::c2c::Report* contention);

  const DiffOptions& options_;
  std::shared_ptr<Notices> notices_;
  analysis::BySide<std::shared_ptr<Notices>> own_notices_;
  analysis::BySide<std::unique_ptr<session::Input>> inputs_;
  std::vector<analysis::BySide<records::EventIndex>> events_;
};

}  // namespace hotline::commands

#pragma once

#include <span>

#include "analysis/c2c/data_namer.h"

namespace hotline::analysis::c2c {

// Gives the different functions and files of a report different names.
void tell_sites_apart(std::vector<Line>& lines);

// Names the code behind accesses. For one thread.
class Sites {
 public:
  explicit Sites(const binary::ModuleTable& modules)
      : modules_(modules), frame_names_(modules, {}) {}

  // As much of a stack as it takes to get out of library code.
  Chain chain_of(const sharing::Snapshot& snapshot, const sharing::Touch& touch);

  // The same with a few more callers, from which a pointer may have come.
  Chain longer_chain_of(const sharing::Snapshot& snapshot, const sharing::Touch& touch);

  Site site_of(const Chain& chain, bool source_lines);

  // Nothing if no callers were sampled.
  std::optional<Callers> callers_of(const sharing::Snapshot& snapshot,
                                    std::span<const sharing::Row* const> rows,
                                    const CallGraphStyle& style);

 private:
  struct Origin {
    bool in_library = false;
    std::optional<binary::SourceFrame> source;  // The innermost that is the user's.
  };

  const Origin& origin_of(const profile::Frame& frame);
  std::vector<binary::SourceFrame> source_at(const profile::Frame& frame) const;

  const binary::ModuleTable& modules_;
  FrameNames frame_names_;
  FlatMap<profile::Frame, Origin> origins_;
};

}  // namespace hotline::analysis::c2c

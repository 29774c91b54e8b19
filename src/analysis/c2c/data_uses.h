#pragma once

#include <string>
#include <vector>

#include "analysis/c2c/data_namer.h"
#include "sharing/access_finder.h"

namespace hotline::analysis::c2c {

// The data that a sample was waiting for, whether or not it is shared.
struct DataUse {
  // For data that has none, these say why, in brackets.
  std::string type;   // The innermost structure of the user's, or else what the value is.
  std::string field;  // "Slot::count", "sums[i]"
  bool writes = false;
  // Each of the user's structures that it is in, outermost first, and its offset there.
  std::vector<std::pair<const binary::Type*, u64>> places;
};

// For the samples of a run that sharing::source_of() accepts. It reads debug information, so it is
// not for live runs. For one thread.
class DataUseFinder {
 public:
  DataUseFinder(const records::RunDescription& run, const binary::ModuleTable& modules)
      : run_(run), modules_(modules), accesses_(modules), namer_(modules) {}

  DataUse use_of(const profile::Sample& sample);

 private:
  sharing::Finding access_of(const profile::Sample& sample);
  Chain chain_of(const profile::Sample& sample, const sharing::Finding& access) const;

  const records::RunDescription& run_;
  const binary::ModuleTable& modules_;
  sharing::AccessFinder accesses_;
  DataNamer namer_;
};

// Gives each sample its Label::data, for the keys `type` and `field`.
std::unique_ptr<profile::SampleDeriver> make_data_labeller(const records::RunDescription& run,
                                                           const binary::ModuleTable& modules);

}  // namespace hotline::analysis::c2c

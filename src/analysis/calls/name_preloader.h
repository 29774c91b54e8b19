#pragma once

#include <vector>

#include "analysis/calls/frame_names.h"
#include "base/parallel.h"

namespace hotline::analysis {

// Loads the symbols and debug information of each module that is sampled, on another core, while
// the rest of a recording is still being counted. It changes no answer.
class NamePreloader final : public profile::SampleSink {
 public:
  // `modules` must outlive it. Its destructor waits for the loads that have been started.
  NamePreloader(const binary::ModuleTable& modules, Naming naming)
      : modules_(modules), naming_(naming) {}

  void on_sample(const profile::Sample& sample) override;
  bool takes_sums() const override { return true; }
  void on_batch_end() override;

 private:
  const binary::ModuleTable& modules_;
  Naming naming_;
  std::vector<u8> seen_;  // By module.
  std::vector<profile::Frame> waiting_;
  AsyncTask loading_;
};

}  // namespace hotline::analysis

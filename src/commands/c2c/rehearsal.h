#pragma once

#include <future>

#include "commands/c2c/findings.h"
#include "profile/sample.h"

namespace hotline::commands::c2c {

// Naming the data takes as long as reading a million samples. So the first samples of a large
// recording are analysed on another core while the rest are read. The result is thrown away, but
// the analyser remembers the code and the types. It must follow the sinks of `findings`.
class Rehearsal final : public profile::SampleSink {
 public:
  explicit Rehearsal(Findings& findings) : findings_(findings) {}

  void on_sample(const profile::Sample& /*sample*/) override {
    if (++samples_ == samples_to_go_by) running_ = findings_.rehearse();
  }

 private:
  static constexpr u64 samples_to_go_by = 100'000;

  Findings& findings_;
  u64 samples_ = 0;
  std::future<void> running_;
};

}  // namespace hotline::commands::c2c

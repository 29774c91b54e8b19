#pragma once

#include <algorithm>
#include <vector>

#include "profile/sample.h"

namespace hotline::ingest {

// The last of the stages in stages.h.
class OutputStage {
 public:
  explicit OutputStage(std::vector<profile::SampleSink*> sinks) : sinks_(std::move(sinks)) {}

  bool takes_sums() const { return std::ranges::all_of(sinks_, &profile::SampleSink::takes_sums); }

  // Calls a member of each sink.
  template <typename Member, typename... Arguments>
  void tell(Member member, const Arguments&... arguments) const {
    for (profile::SampleSink* sink : sinks_) (sink->*member)(arguments...);
  }
  void take(const profile::Sample& sample) const {
    for (profile::SampleSink* sink : sinks_) sink->on_sample(sample);
  }

 private:
  std::vector<profile::SampleSink*> sinks_;
};

}  // namespace hotline::ingest

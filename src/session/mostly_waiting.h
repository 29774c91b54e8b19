#pragma once

#include "base/notices.h"
#include "profile/run_span.h"
#include "profile/sample.h"

namespace hotline::session {

// Finds out whether a CPU profile misses most of its target's time.
class MostlyWaiting {
 public:
  // `timer` samples at a known rate whenever the target runs, or is null. Both must outlive it.
  MostlyWaiting(const records::RunDescription& run, const records::Event* timer);

  void on_sample(const profile::Sample& sample);
  void on_record(const records::SideBand& record) { span_.on_record(record); }

  // One line that says so and names --wall, or else nothing.
  std::string verdict() const;

 private:
  struct Running {
    double time = 0;
    profile::TimeRange sampled;
  };

  const records::RunDescription& run_;
  const records::Event* timer_;
  profile::RunSpan span_;
  std::vector<Running> threads_;  // By serial.
};

}  // namespace hotline::session

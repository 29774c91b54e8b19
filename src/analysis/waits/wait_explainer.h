#pragma once

#include "analysis/waits/lock_namer.h"
#include "analysis/waits/parked_threads.h"
#include "profile/profile.h"

namespace hotline::analysis {

// Makes the snapshots of a wall-clock run ready for views: its locks get their names, and its
// parked threads their marks. It must be given all the run's samples, whatever is filtered out
// after it. For any other run it does nothing. For one thread.
class WaitExplainer final : public profile::SampleSink {
 public:
  enum class Naming {
    at_once,
    in_background,  // Names take a while to read, and are in some later snapshot.
  };

  WaitExplainer(const records::RunDescription& run,
                std::shared_ptr<const binary::ModuleTable> modules);

  bool has_waits() const { return wall_.has_value(); }
  // What the profile has to count, beside `detail`.
  profile::Detail widened(profile::Detail detail) const;

  // The samples that follow are of this one of several.
  void begin_recording(u32 number, const records::RunDescription& run);
  void on_sample(const profile::Sample& sample) override;
  void decay(double factor) { parked_.decay(factor); }

  profile::Snapshot explain(profile::Snapshot snapshot, Naming naming = Naming::at_once);

 private:
  struct Namer;

  std::shared_ptr<const LockNames> names_for(const profile::Snapshot& snapshot, Naming naming);

  std::optional<profile::MetricIndex> wall_;
  u32 recording_ = 0;
  ParkedThreads parked_;
  LockAnchors anchors_;
  std::shared_ptr<Namer> namer_;
};

}  // namespace hotline::analysis

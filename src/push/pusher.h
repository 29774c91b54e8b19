#pragma once

#include <functional>
#include <map>
#include <memory>

#include "base/monotonic_time.h"
#include "base/parallel.h"
#include "base/units.h"
#include "profile/profile.h"
#include "push/labels.h"
#include "push/outbox.h"

namespace hotline::push {

struct PushOptions {
  u64 interval = 10 * one_second;
  Labels labels;
  bool inlined = false;  // Read debug information, for inlined functions and lines.
  std::function<u64()> now = monotonic_time;  // By the clock of the samples.
};

// Counts a live run's CPU time by process. After each interval it names the counts in the
// background, and hands them on as one request with a series for each set of labels.
class Pusher final : public profile::SampleSink {
 public:
  // `run` must have a timer. `deliver` is called on another thread.
  Pusher(PushOptions options, std::shared_ptr<const records::RunDescription> run,
         std::shared_ptr<const binary::ModuleTable> modules,
         std::function<void(Outbox::Request)> deliver);

  void on_sample(const profile::Sample& sample) override;
  void on_batch_end() override;
  void mark_modules(binary::ModuleSet& in_use) override;

  // After the last record: hands on the rest, and waits for that.
  void finish();

 private:
  struct Interval {
    profile::TimeRange span;
    u64 samples = 0;
    std::map<Labels, profile::Profile> series;
    FlatMap<u32, profile::Profile*> by_thread;  // By serial.
    binary::ModuleSet modules;
  };

  profile::Profile& series_of(const process::Thread& thread);
  void end_interval();
  std::string encode(Interval& interval) const;

  PushOptions options_;
  std::shared_ptr<const records::RunDescription> run_;
  std::shared_ptr<const binary::ModuleTable> modules_;
  std::function<void(Outbox::Request)> deliver_;
  profile::MetricIndex timer_;
  Interval open_;
  Interval closed_;  // The naming task has its series.
  AsyncTask naming_;
};

}  // namespace hotline::push

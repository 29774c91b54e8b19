#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "profile/recent_samples.h"
#include "session/merge/merged_input.h"

namespace hotline::session {

// A run's samples for a second time. A profile keeps only counts, so a file is read again, and of
// a live run or a pipe the newest samples are kept.
class SampleHistory {
 public:
  // For a live run.
  SampleHistory(std::shared_ptr<const records::RunDescription> run,
                std::shared_ptr<const binary::ModuleTable> modules);
  // For a recording. The first run of `input` must have ended before replay() is called.
  SampleHistory(std::shared_ptr<MergedInput> input, SampleFilter filter);

  // `sinks`, and the one that keeps samples if that is needed: what the run must feed.
  std::vector<profile::SampleSink*> added_to(std::vector<profile::SampleSink*> sinks);

  const std::shared_ptr<const records::RunDescription>& run() const { return run_; }
  const std::shared_ptr<const binary::ModuleTable>& modules() const { return modules_; }

  // Which samples it has: "all of perf.data", "the last 10000 samples".
  std::string extent() const;

  // Any thread but the screen's.
  void replay(profile::SampleSink& sink);
  // The same: the exact counts of some ranges. Null unless the recording can be read again.
  profile::SharedSnapshot count(const profile::Detail& detail, const ingest::IngestOptions& ingest,
                                std::vector<profile::TimeRange> ranges);

 private:
  static constexpr size_t most_kept = 10'000;

  bool rereads() const { return input_ && input_->can_run_again(); }

  std::shared_ptr<const records::RunDescription> run_;
  std::shared_ptr<const binary::ModuleTable> modules_;
  std::shared_ptr<MergedInput> input_;
  SampleFilter filter_;
  std::mutex replaying_;
  profile::RecentSamples recent_{most_kept};
};

}  // namespace hotline::session

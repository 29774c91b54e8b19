#pragma once

#include <chrono>
#include <string>

#include "base/flat_map.h"
#include "base/notices.h"
#include "profile/sample.h"
#include "records/run_description.h"
#include "session/mostly_waiting.h"

namespace hotline::session {

// Says in the notices why a profile is empty or tiny, or has little of the time. It goes by the
// records alone, so a recording gets the same explanation when it is made and when it is read.
class FewSamples final : public profile::SampleSink {
 public:
  // The arguments must outlive it.
  FewSamples(const records::RunDescription& run, Notices& notices)
      : run_(run), notices_(notices), waiting_(run, timer()) {}

  void on_sample(const profile::Sample& sample) override {
    samples_ += sample.count;
    waiting_.on_sample(sample);
  }
  bool takes_sums() const override { return true; }
  void on_record(const records::SideBand& record) override;
  void on_losses(const profile::Losses& losses) override;
  void on_batch_end() override;

  // After the last record. `subject` is "the run", or a recording's name.
  void explain(const std::string& subject);
  // Only that part of it.
  void say_if_mostly_waiting();

 private:
  void follow_exec(const records::SideBand& record);
  void follow_time(const records::SideBand& record);
  const records::Event* timer() const;
  std::string cause() const;
  std::string idle_cause() const;

  const records::RunDescription& run_;
  Notices& notices_;
  MostlyWaiting waiting_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();

  std::chrono::steady_clock::time_point last_verdict_;
  u64 samples_ = 0;
  bool has_lost_records_ = false;
  bool has_lost_a_program_ = false;
  FlatMap<i32, std::string> starting_;  // The programs that have mapped nothing yet, by process.
  u64 first_time_ = 0;
  bool starts_with_exec_ = false;
  u64 end_time_ = 0;  // Zero unless the latest record could be the one that marks the end.
};

}  // namespace hotline::session

#pragma once

#include "base/notices.h"
#include "profile/sample.h"

namespace hotline::session {

// Warns of what a run with no screen has lost, and how to lose less.
class LossNotices final : public profile::SampleSink {
 public:
  void on_sample(const profile::Sample& sample) override {
    samples_ += sample.first_of_record ? 1 : 0;
  }
  void on_losses(const profile::Losses& losses) override { losses_ = losses; }

  // After the last record.
  void report(Notices& notices) const;

 private:
  u64 samples_ = 0;
  profile::Losses losses_;
};

}  // namespace hotline::session

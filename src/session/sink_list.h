#pragma once

#include <vector>

#include "profile/sample.h"

namespace hotline::session {

// Several sinks as one, for a filter to feed. They must outlive it.
class SinkList : public profile::SampleSink {
 public:
  explicit SinkList(std::vector<profile::SampleSink*> sinks) : sinks_(std::move(sinks)) {}

  const std::vector<profile::SampleSink*>& sinks() const { return sinks_; }

  void on_sample(const profile::Sample& sample) override {
    for (profile::SampleSink* sink : sinks_) sink->on_sample(sample);
  }
  void on_record(const records::SideBand& record) override {
    for (profile::SampleSink* sink : sinks_) sink->on_record(record);
  }
  void on_losses(const profile::Losses& losses) override {
    for (profile::SampleSink* sink : sinks_) sink->on_losses(losses);
  }
  void on_batch_end() override {
    for (profile::SampleSink* sink : sinks_) sink->on_batch_end();
  }
  void mark_modules(binary::ModuleSet& in_use) override {
    for (profile::SampleSink* sink : sinks_) sink->mark_modules(in_use);
  }

 private:
  std::vector<profile::SampleSink*> sinks_;
};

}  // namespace hotline::session

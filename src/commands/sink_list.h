#pragma once

#include <span>

#include "profile/sample.h"

namespace hotline::commands {

// Several sinks as one, for a filter to feed. The list must outlive it.
class SinkList : public profile::SampleSink {
 public:
  explicit SinkList(std::span<profile::SampleSink* const> sinks) : sinks_(sinks) {}

  void on_sample(const profile::Sample& sample) override {
    for (profile::SampleSink* sink : sinks_) sink->on_sample(sample);
  }
  void on_record(records::Record record) override {
    for (profile::SampleSink* sink : sinks_) sink->on_record(record);
  }
  void on_batch_end() override {
    for (profile::SampleSink* sink : sinks_) sink->on_batch_end();
  }

 private:
  std::span<profile::SampleSink* const> sinks_;
};

}  // namespace hotline::commands

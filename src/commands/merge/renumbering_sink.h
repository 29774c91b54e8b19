#pragma once

#include <span>
#include <vector>

#include "binary/same_builds.h"
#include "profile/sample.h"

namespace hotline::commands {

// Passes on one recording's samples with their events, threads and modules numbered as in the
// merged run. All that it is given must outlive it.
class RenumberingSink final : public profile::SampleSink {
 public:
  struct Numbers {
    u32 recording = 0;
    u32 recordings = 1;
    std::span<const records::EventIndex> events;  // By the recording's own number.
    const binary::SameBuilds* builds = nullptr;   // Null while they are not known.
  };

  RenumberingSink(Numbers numbers, std::span<profile::SampleSink* const> sinks)
      : numbers_(numbers), sinks_(sinks) {}

  void on_sample(const profile::Sample& sample) override;
  void on_record(records::Record record) override;
  void on_batch_end() override;

 private:
  const process::Thread& renumbered(const process::Thread& thread);
  std::span<const profile::SampledFrame> renumbered(std::span<const profile::SampledFrame> stack);

  Numbers numbers_;
  std::span<profile::SampleSink* const> sinks_;
  process::Thread thread_;
  std::vector<profile::SampledFrame> stack_;
};

}  // namespace hotline::commands

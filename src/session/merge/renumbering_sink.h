#pragma once

#include <span>
#include <vector>

#include "binary/same_builds.h"
#include "session/sink_list.h"

namespace hotline::session {

// Passes on one recording's samples with their events, threads and modules numbered as in the
// merged run. All that it is given must outlive it.
class RenumberingSink final : public SinkList {
 public:
  struct Numbers {
    u32 recording = 0;
    u32 recordings = 1;
    std::span<const records::EventIndex> events;  // By the recording's own number.
    const binary::SameBuilds* builds = nullptr;   // Null while they are not known.
  };

  RenumberingSink(Numbers numbers, std::vector<profile::SampleSink*> sinks)
      : SinkList(std::move(sinks)), numbers_(numbers) {}

  void on_sample(const profile::Sample& sample) override;

 private:
  const process::Thread& renumbered(const process::Thread& thread);
  std::span<const profile::SampledFrame> renumbered(std::span<const profile::SampledFrame> stack);

  Numbers numbers_;
  process::Thread thread_;
  std::vector<profile::SampledFrame> stack_;
};

}  // namespace hotline::session

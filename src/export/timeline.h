#pragma once

#include <tuple>
#include <vector>

#include "profile/stack_tree.h"

namespace hotline::exports {

// When each recording's samples start and end, by its own clock.
class SampleSpans final : public profile::SampleSink {
 public:
  void on_sample(const profile::Sample& sample) override;

  // Zero for a recording that has no samples.
  u64 start_of(u32 recording) const;
  u64 longest() const;

 private:
  struct Span {
    u64 first = UINT64_MAX;
    u64 last = 0;
  };

  std::vector<Span> spans_;  // By recording.
};

// Keeps every sample, with its time, for the formats that show when things ran.
class Timeline final : public profile::SampleSink {
 public:
  struct Moment {
    u64 time = 0;
    u64 period = 0;
    profile::StackId stack = profile::empty_stack;
  };

  // One thread's samples of one event.
  struct Track {
    process::ThreadLabel thread;  // As it was last called.
    records::EventIndex event = 0;
    std::vector<Moment> moments;  // In the order of the recording.
  };

  void on_sample(const profile::Sample& sample) override;

  const std::vector<Track>& tracks() const { return tracks_; }
  const std::vector<profile::StackNode>& stacks() const { return stacks_.nodes(); }

 private:
  profile::StackTree stacks_;
  std::vector<Track> tracks_;
  FlatMap<std::tuple<u32, i32, i32, records::EventIndex>, size_t> track_indexes_;
};

}  // namespace hotline::exports

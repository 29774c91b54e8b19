#pragma once

#include <chrono>
#include <deque>
#include <mutex>
#include <vector>

#include "profile/sample.h"

namespace hotline::profile {

// Keeps the newest samples of a source that cannot be read twice. Once its buffers have grown
// to size, a sample allocates nothing.
class RecentSamples final : public SampleSink {
 public:
  using Clock = std::chrono::steady_clock;

  // It fills at most once in `shortest_turn`, and ignores samples for the rest of that time. On a
  // large machine, keeping each for a moment would cost a sixth of all the work.
  explicit RecentSamples(size_t capacity, Clock::duration shortest_turn = {})
      : capacity_(capacity), shortest_turn_(shortest_turn) {}

  void on_sample(const Sample& sample) override;
  void on_batch_end() override;

  // Hands them to `sink`, oldest first. They have no registers, stack copy or branches, and their
  // threads have no mappings. Any thread but the screen's.
  void replay(SampleSink& sink) const;

 private:
  struct Kept {
    records::SampleId id;
    records::EventIndex event = 0;
    u16 misc = 0;
    records::CpuMode mode{};
    u64 period = 0;
    ProcessAddress data_address;
    process::ThreadLabel thread;
    size_t raw_size = 0;
    size_t depth = 0;
  };

  // Samples end to end, which is much kinder to the cache than a buffer each.
  struct Batch {
    std::vector<Kept> samples;
    std::vector<SampledFrame> frames;
    ByteBuffer raw;

    void replay(size_t skipped, SampleSink& sink) const;
  };

  void close_batch();

  size_t capacity_;
  Clock::duration shortest_turn_;
  Clock::time_point turn_start_ = Clock::now();
  size_t taken_in_turn_ = 0;
  Batch open_;
  mutable std::mutex mutex_;
  std::deque<Batch> closed_;
  size_t closed_samples_ = 0;
};

}  // namespace hotline::profile

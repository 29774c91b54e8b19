#pragma once

#include <mutex>
#include <vector>

#include "profile/sample.h"

namespace hotline::profile {

// Keeps the newest samples of a source that cannot be read twice. Once its buffers have grown
// to size, a sample allocates nothing.
class RecentSamples final : public SampleSink {
 public:
  explicit RecentSamples(size_t capacity) : capacity_(capacity) {}

  void on_sample(const Sample& sample) override;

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

  // Up to `capacity_` samples, end to end, which is much kinder to the cache than a buffer each.
  struct Generation {
    std::vector<Kept> samples;
    std::vector<SampledFrame> frames;
    ByteBuffer raw;

    void replay(size_t skipped, SampleSink& sink) const;
  };

  size_t capacity_;
  mutable std::mutex mutex_;
  Generation older_;
  Generation newer_;
};

}  // namespace hotline::profile

#pragma once

#include <mutex>
#include <vector>

#include "profile/sample.h"

namespace hotline::profile {

// Keeps the newest samples of a source that cannot be read twice. Once it is full and has seen
// stacks as deep, a sample allocates nothing.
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
    ByteBuffer raw;
    process::ThreadLabel thread;
    std::vector<SampledFrame> stack;
  };

  size_t capacity_;
  mutable std::mutex mutex_;
  std::vector<Kept> ring_;
  size_t next_ = 0;
};

}  // namespace hotline::profile

#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "capture/opening/stack_streams.h"
#include "capture/rings/ring.h"
#include "records/event.h"

namespace hotline::bench {

// Rings that another thread fills as the kernel would: it wakes the reader when one is a quarter
// full, and counts what does not fit.
class SyntheticRings final : public capture::RingSet {
 public:
  // `event` must outlive it. There are no rings of copies if their size is zero.
  SyntheticRings(const records::Event& event, size_t cpus, capture::StreamRings sizes);

  // The writer's thread. `record` is one whole record.
  void write(size_t cpu, Bytes record);
  // What does not fit there is not lost, since the backstop stands in for it.
  void write_copy(size_t cpu, Bytes sample) { append(buffers_[cpus_ + cpu], sample); }
  bool stopped() const { return stopped_; }

  void stop() override;
  std::span<capture::Ring> rings() override { return std::span(rings_).first(cpus_); }
  std::span<capture::Ring> copy_rings() override { return std::span(rings_).subspan(cpus_); }
  bool wait(std::chrono::milliseconds longest) override;
  u64 lost_in_all(u64 /*told*/) override { return lost_; }

 private:
  struct Buffer {
    std::vector<u64> memory;  // The control page, and then the data.
    u64 untold_losses = 0;
  };

  bool append(Buffer& buffer, Bytes record);
  void wake_reader();

  const records::Event& event_;
  size_t cpus_;
  std::vector<Buffer> buffers_;  // Those of copies come last.
  std::vector<capture::Ring> rings_;
  std::atomic<u64> lost_ = 0;
  std::atomic<bool> stopped_ = false;

  std::mutex mutex_;
  std::condition_variable woken_;
  bool is_woken_ = false;
};

}  // namespace hotline::bench

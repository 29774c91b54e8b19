#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "capture/rings/ring.h"
#include "records/event.h"

namespace hotline::bench {

// Rings that another thread fills as the kernel would: it wakes the reader when one is a quarter
// full, and counts what does not fit.
class SyntheticRings final : public capture::RingSet {
 public:
  // `event` must outlive it.
  SyntheticRings(const records::Event& event, size_t cpus, size_t ring_bytes);

  // The writer's thread. `record` is one whole record.
  void write(size_t cpu, Bytes record);
  bool stopped() const { return stopped_; }

  void stop() override;
  std::span<capture::Ring> rings() override { return rings_; }
  bool wait(std::chrono::milliseconds longest) override;
  u64 lost_in_all() const override { return lost_; }

 private:
  struct Buffer {
    std::vector<u64> memory;  // The control page, and then the data.
    u64 untold_losses = 0;
  };

  bool append(Buffer& buffer, Bytes record);
  void wake_reader();

  const records::Event& event_;
  size_t ring_bytes_;
  std::vector<Buffer> buffers_;
  std::vector<capture::Ring> rings_;
  std::atomic<u64> lost_ = 0;
  std::atomic<bool> stopped_ = false;

  std::mutex mutex_;
  std::condition_variable woken_;
  bool is_woken_ = false;
};

}  // namespace hotline::bench

#include "large_machine/synthetic_rings.h"

#include <utility>

#include "records/encoder.h"

namespace hotline::bench {
namespace {

perf_event_mmap_page& control_in(std::vector<u64>& memory) {
  return *reinterpret_cast<perf_event_mmap_page*>(memory.data());
}

}  // namespace

SyntheticRings::SyntheticRings(const records::Event& event, size_t cpus, capture::StreamRings sizes)
    : event_(event), cpus_(cpus), buffers_(sizes.copies != 0 ? 2 * cpus : cpus) {
  for (Buffer& buffer : buffers_) {
    const size_t ring_bytes = rings_.size() < cpus ? sizes.main : sizes.copies;
    buffer.memory.resize((sizeof(perf_event_mmap_page) + ring_bytes) / sizeof(u64));
    perf_event_mmap_page& control = control_in(buffer.memory);
    control.data_offset = sizeof control;
    control.data_size = ring_bytes;
    rings_.emplace_back(control);
  }
}

void SyntheticRings::write(size_t cpu, Bytes record) {
  Buffer& buffer = buffers_[cpu];
  if (buffer.untold_losses != 0) {
    ByteBuffer loss;
    records::Encoder(event_, loss).lost({.count = buffer.untold_losses});
    if (append(buffer, loss)) buffer.untold_losses = 0;
  }
  if (buffer.untold_losses == 0 && append(buffer, record)) return;
  ++buffer.untold_losses;
  ++lost_;
}

bool SyntheticRings::append(Buffer& buffer, Bytes record) {
  perf_event_mmap_page& control = control_in(buffer.memory);
  const size_t ring_bytes = control.data_size;
  const u64 head = control.data_head;
  const u64 used = head - std::atomic_ref(control.data_tail).load(std::memory_order_acquire);
  if (used + record.size() > ring_bytes) return false;

  u8* const data = reinterpret_cast<u8*>(&control + 1);
  const size_t start = head & (ring_bytes - 1);
  for (size_t ahead = 0; ahead < record.size(); ahead += 64) {
    __builtin_prefetch(data + ((start + 1024 + ahead) & (ring_bytes - 1)), 1);
  }
  const size_t before_wrap = std::min(record.size(), ring_bytes - start);
  std::copy_n(record.data(), before_wrap, data + start);
  std::copy_n(record.data() + before_wrap, record.size() - before_wrap, data);
  std::atomic_ref(control.data_head).store(head + record.size(), std::memory_order_release);

  const size_t watermark = ring_bytes / 4;
  if (used < watermark && used + record.size() >= watermark) wake_reader();
  return true;
}

void SyntheticRings::wake_reader() {
  const std::lock_guard lock(mutex_);
  is_woken_ = true;
  woken_.notify_one();
}

void SyntheticRings::stop() {
  stopped_ = true;
  wake_reader();
}

bool SyntheticRings::wait(std::chrono::milliseconds longest) {
  std::unique_lock lock(mutex_);
  woken_.wait_for(lock, longest, [this] { return std::exchange(is_woken_, false); });
  return !stopped_;
}

}  // namespace hotline::bench

#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <optional>
#include <span>

#include <linux/perf_event.h>

#include "base/bytes.h"
#include "records/stack_depth.h"

namespace hotline::capture {

// The reading end of one ring buffer. The writer moves the head past whole records, and never
// overwrites what lies between the tail and the head. Both only grow.
class Ring {
 public:
  // `control` is followed by the data, at the offset and of the size (a power of two) that it says.
  explicit Ring(perf_event_mmap_page& control)
      : control_(&control),
        data_(reinterpret_cast<const u8*>(&control) + control.data_offset, control.data_size) {}

  size_t size() const { return data_.size(); }

  // How many bytes of whole records there are to take.
  size_t waiting() const { return head() - control_->data_tail; }

  // Copies the waiting bytes from `offset` on to `output`, where no record wraps.
  void peek(size_t offset, std::span<u8> output) const {
    const size_t start = (control_->data_tail + offset) & (data_.size() - 1);
    const size_t before_wrap = std::min(output.size(), data_.size() - start);
    std::copy_n(data_.begin() + start, before_wrap, output.begin());
    std::copy_n(data_.begin(), output.size() - before_wrap, output.begin() + before_wrap);
  }
  // `offset` is a multiple of the word's size.
  u64 word_at(size_t offset) const {
    return load<u64>(&data_[(control_->data_tail + offset) & (data_.size() - 1)]);
  }
  // Gives the room of whole records back to the writer.
  void release(size_t size) {
    const u64 old_tail = control_->data_tail;
    std::atomic_ref(control_->data_tail).store(old_tail + size, std::memory_order_release);
    if (const u64 now = head(); now - old_tail + largest_record > data_.size())
      head_when_full_ = now;
  }
  // Whether a record may have found no room, and none has been written since. The kernel tells of a
  // loss only in front of the next record that fits.
  bool may_hide_losses() const { return head_when_full_ == head(); }

  // Moves as many bytes as waiting() last gave to `output`.
  void take(std::span<u8> output) {
    peek(0, output);
    release(output.size());
  }

 private:
  static constexpr size_t largest_record = 1 << 16;

  u64 head() const { return std::atomic_ref(control_->data_head).load(std::memory_order_acquire); }

  perf_event_mmap_page* control_;
  Bytes data_;
  std::optional<u64> head_when_full_;
};

// Rings, and whatever fills them: the kernel, or a benchmark.
class RingSet {
 public:
  virtual ~RingSet() = default;

  // Any thread: makes wait() return false.
  virtual void stop() = 0;

  // The rest is called by the reader's thread.
  virtual std::span<Ring> rings() = 0;
  // None, or one for each of rings(): see copy_ring_reader.h.
  virtual std::span<Ring> copy_rings() { return {}; }
  // Runs only the streams that suit such stacks. False if there is no choice of streams.
  virtual bool choose_streams(records::StackDepth /*depth*/) { return false; }
  // Sleeps for `longest`, or until a ring is filling up. False once nothing more will be written.
  virtual bool wait(std::chrono::milliseconds longest) = 0;
  // Once a pass: records that come by another way than the rings.
  virtual Bytes other_records() { return {}; }
  // Once, after the last pass: how many records ever found a ring full. `told` is the sum of the
  // LOST records that were read.
  virtual u64 lost_in_all(u64 told) { return told; }
};

}  // namespace hotline::capture

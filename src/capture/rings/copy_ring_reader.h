#pragma once

#include <random>
#include <span>
#include <vector>

#include "base/flat_map.h"
#include "capture/rings/block_pool.h"
#include "capture/rings/ring.h"
#include "records/event.h"

namespace hotline::capture {

// Reads the rings that hold samples with stack copies (see opening/stack_streams.h), and takes only
// the part of each copy that the kernel filled.
//
// If there is a backstop, such a ring may overflow with nothing lost. The time from its last sample
// until it has room again is a gap. The backstop's samples are kept in the gaps, and only there.
class CopyRingReader {
 public:
  // `events` have one layout, in which nothing but the call chain varies before the copy.
  CopyRingReader(std::span<const records::Event> events, size_t ring_count);

  bool has_backstop() const { return has_backstop_; }

  // Of the latest sample that was taken, or zero.
  u32 latest_thread() const { return latest_thread_; }
  // Samples from now on get these bits in their `misc`. Every ring must be taken between two calls.
  void mark_from_now(u16 marks);

  // Empties the ring with this number. Given a backstop, it keeps only one sample in `one_in`, with
  // so many times its period; or with zero, none, and leaves the time to the backstop.
  BlockPool::Room take(size_t number, Ring& ring, u32 one_in, BlockPool& pool);

  // For a sample of the backstop that was taken from its ring before the last take() of `number`.
  bool is_needed(size_t number, Bytes sample) const;

 private:
  struct Gap {
    u64 after = 0;
    u64 until = 0;

    bool contains(u64 time) const { return after < time && time <= until; }
  };
  struct Coverage {
    u64 last_sample_time = 0;
    Gap gap;
    Gap earlier_gap;
  };

  size_t copy_sample(const Ring& ring, size_t offset, size_t size, u32 weight, u8* output) const;

  size_t time_offset_ = 0;
  size_t period_offset_ = 0;
  size_t register_bytes_ = 0;
  size_t largest_sample_ = 0;
  FlatSet<u64> ids_with_raw_;
  bool has_backstop_ = false;
  u32 latest_thread_ = 0;
  u16 earlier_marks_ = 0;
  u16 marks_ = 0;
  u64 marks_since_ = 0;
  std::vector<Coverage> coverage_;
  std::minstd_rand random_;
};

}  // namespace hotline::capture

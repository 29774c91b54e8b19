#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include "base/hash.h"
#include "profile/stack_tree.h"
#include "sharing/traits.h"

namespace hotline::sharing {

enum class Source { hardware, timer };

constexpr u32 line_bytes = 64;

// Which memory a line is. Its virtual address does not tell: forked processes have different memory
// at one address, and two mappings have the same memory at different ones.
struct LineId {
  enum class Space : u32 { kernel, process, shared };

  Space space = Space::kernel;
  u32 owner = 0;  // The serial of the process, or the number of the shared memory.
  u64 start = 0;  // An offset in shared memory, else an address.

  auto operator<=>(const LineId&) const = default;
  friend size_t hash_value(const LineId& id) { return hash_of(id.space, id.owner, id.start); }
};

// A bit for each byte of a line, or of a pair of lines.
__extension__ using ByteMask = unsigned __int128;

struct ByteRange {
  u8 offset = 0;
  u8 size = 0;  // Zero if the instruction could not be decoded. Its first byte is still certain.

  u32 end() const { return offset + std::max<u32>(size, 1); }
  ByteMask mask() const { return ~ByteMask{0} >> (2 * line_bytes - (end() - offset)) << offset; }
  auto operator<=>(const ByteRange&) const = default;
};

// The bytes that the code around an access uses through the same pointer, up to a line away.
class Vicinity {
 public:
  void add(i64 distance, u32 size, bool writes) {
    if (distance < -i64{line_bytes} || distance + size > line_bytes) return;
    const ByteMask mask =
        ByteRange{static_cast<u8>(distance + line_bytes), static_cast<u8>(size)}.mask();
    used_ |= mask;
    if (writes) written_ |= mask;
  }

  // As bytes of the line, for an access at this offset.
  ByteMask used(u32 offset) const { return placed(used_, offset); }
  ByteMask written(u32 offset) const { return placed(written_, offset); }

 private:
  static ByteMask placed(ByteMask mask, u32 offset) {
    return offset < line_bytes ? mask >> (line_bytes - offset) : mask << (offset - line_bytes);
  }

  ByteMask used_ = 0;
  ByteMask written_ = 0;
};

// What one timer sample proves of an access. It decides which member an index has reached.
struct Witness {
  ProcessAddress address;
  std::array<u64, 16> registers{};  // By isa::x86::Register. Those that the access sets are unsure.
};

// All that tells one access to a line from another.
struct Touch {
  profile::Frame code;  // The instruction that made the access.
  profile::StackId callers = profile::empty_stack;
  u32 thread = 0;  // The serial of its label.
  i32 cpu = records::SampleId::unknown;
  Traits traits;  // From hardware only.
  u64 physical_address = 0;
  ByteRange bytes;
  bool reads = false;
  bool writes = false;
  bool watched = false;  // Caught by a watchpoint, and not sampled.

  bool operator==(const Touch&) const = default;
};

// One access, whichever way it was found.
struct Access {
  LineId line;
  Touch touch;
  ProcessAddress code_address;
  std::shared_ptr<const Witness> witness;  // Null from hardware.
  u64 time = 0;
  u32 weight = 0;  // From hardware, the latency in cycles; from the timer, the period.
  // The thread's own clock, which stands still while it is off its CPU. It wraps.
  u32 run_time = 0;
  u32 tick = 0;           // The steps of that clock, from the timer. Zero from hardware.
  u64 running_since = 0;  // When it last got its CPU.
};

}  // namespace hotline::sharing

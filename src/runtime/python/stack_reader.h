#pragma once

// Reads the Python stack of a thread that runs on.
//
// A call can take 30 ns, and a read takes a microsecond, so frames that are read one by one mix
// different stacks. But those of plain functions lie together in one chunk, and one copy of that is
// nearly a moment. Those of generators are elsewhere, and are copied just before it and just after.
//
// The thread's pointer to its current frame, which is read first, says which frame is wanted. Then
// copies are made until one shows that frame as the innermost, with sound links to its callers. So
// a stack that is hard to catch whole is still counted as often as it occurs.
//
// A frame that has ended stays in memory, but rests on the instruction that ended it. A link is
// sound if the caller still has the callee's function on its own stack, as it has after a plain
// call, or if it is at a loop and the callee is a generator. Any other link must be seen twice, or
// be the last that was so seen between those two functions.

#include <vector>

#include "runtime/python/code_objects.h"

namespace hotline::runtime::python {

struct PythonFrame {
  FileOffset function;
  u32 line = 0;
  u64 instruction = 0;  // Its address.
  // Nonzero if native code called it: an address in the interpreter's frame on the native stack.
  u64 entry = 0;

  bool operator==(const PythonFrame&) const = default;
};

struct PythonStack {
  static constexpr u64 native_size = 2048;

  std::vector<PythonFrame> frames;  // Outermost first.
  // Two copies in a row were the same, and the native stack was copied around the second.
  bool is_steady = false;
  ByteBuffer native;  // It ends at the innermost entry. Words that were changing are zero.

  u64 innermost_entry() const;
};

class StackReader {
 public:
  static constexpr size_t most_frames = 4096;

  // The arguments must outlive it.
  StackReader(const Image& image, CodeObjects& codes) : image_(image), codes_(codes) {}

  // `state` is the address of a PyThreadState. Nothing if no sound stack was seen.
  std::optional<PythonStack> read(u64 state);

 private:
  // A frame as a copy has it.
  struct Copied {
    u64 address = 0;
    u64 code_address = 0;
    u64 instruction = 0;
    u64 function_object = 0;
    u64 entry = 0;
    std::shared_ptr<const Code> code;
    u32 line = 0;
    bool has_ended = false;
    bool is_at_loop = false;
    bool is_generator = false;

    bool operator==(const Copied& other) const {
      return address == other.address && code_address == other.code_address &&
             instruction == other.instruction;
    }
  };
  struct Region {
    u64 address = 0;
    ByteBuffer bytes;
    ByteBuffer later;  // Its second copy, if it has one.
  };
  struct Top {
    u64 frame = 0;
    u64 c_frame = 0;
    u64 chunk = 0;
    u64 chunk_end = 0;
    u64 used_end = 0;
    bool has_chunk_frames = false;
  };
  using Chain = std::vector<Copied>;  // Outermost first.

  std::optional<Top> read_top(u64 state) const;
  void copy_regions();
  Bytes find(u64 address, u64 size) const;
  Bytes fetch(u64 address, u64 size);
  std::optional<Copied> parse(u64 address, Bytes header);
  std::optional<Chain> follow(const Top& top);
  void add_c_frames(u64 c_frame, Chain& chain);
  u64 last_frame_in_chunk(const Top& top);
  std::optional<PythonStack> read_from(u64 state, const Top& top);
  bool has_callee(const Copied& frame);
  bool holds_function_of(const Copied& caller, const Copied& callee) const;
  bool is_same_later(const Copied& frame, u64 offset) const;
  bool is_seen_twice(const Chain& chain, size_t callee, const Chain& earlier) const;
  size_t sound_length(const Chain& chain, const Chain& earlier);
  std::optional<PythonStack> stack_of(const Chain& chain);
  std::optional<PythonStack> confirmed(const Chain& chain, const Top& top);

  const Image& image_;
  CodeObjects& codes_;
  std::vector<Region> regions_;                   // The thread's chunk is the first.
  FlatMap<std::pair<u64, u64>, u64> last_calls_;  // The instruction, by the two code objects.
  Chain checked_;
};

}  // namespace hotline::runtime::python

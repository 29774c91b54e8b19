#pragma once

#include <array>
#include <optional>

#include "base/bytes.h"
#include "base/lookup.h"

namespace hotline::runtime::python {

// Where a 64-bit CPython keeps what hotline reads: offsets in its structs, by their names.
struct Layout {
  // No struct is read further than this, apart from the runtime's and an interpreter's.
  static constexpr u64 largest_struct = 512;

  u32 minor_version = 0;
  bool is_free_threaded = false;

  struct {
    u64 interpreters = 0;
    u64 gil = 0;  // Only in 3.11, which has one for all interpreters.
  } runtime;
  struct {
    u64 next = 0;
    u64 threads = 0;
    u64 gil = 0;  // A pointer.
    u64 is_collecting = 0;
  } interpreter;
  struct {
    u64 next = 0;
    u64 interpreter = 0;
    u64 native_id = 0;
    u64 chunk = 0;          // The top of that chunk follows it.
    u64 current_frame = 0;  // Before 3.13 it is in a _PyCFrame, which the next one points to.
    u64 c_frame = 0;
  } thread;
  struct {
    u64 previous = 0;
    u64 code = 0;
    u64 function = 0;
    u64 instruction = 0;
    u64 owner = 0;
    u64 locals = 0;
    u64 bytecode_copy = 0;  // Free-threaded builds give each thread its own bytecode.
  } frame;
  struct {
    u64 file = 0;
    u64 name = 0;
    u64 line_table = 0;
    u64 first_line = 0;
    u64 bytecode = 0;
    u64 bytecode_copies = 0;
    // The counts of a frame's slots are the neighbours of `first_line`.
    u64 stack_size() const { return first_line - 4; }
    u64 local_count() const { return first_line + 4; }
  } code;
  struct {
    u64 type = 0;
    u64 ascii_text = 0;
    u64 other_text = 0;
    // These follow the header that all objects have, which ends with the type.
    u64 size() const { return type + 8; }
    u64 text_state() const { return type + 24; }
    u64 bytes() const { return type + 24; }
  } object;

  // The instructions with which a frame ends.
  std::array<u8, 3> last_opcodes{};
  // FOR_ITER, and its form for generators.
  std::array<u8, 2> loop_opcodes{};

  bool has_c_frames() const { return minor_version < 13; }
};

// `version` is PY_VERSION_HEX. `runtime` is the start of _PyRuntime, which from 3.13 describes the
// layout.
Lookup<Layout> layout_of(u32 version, Bytes runtime);

}  // namespace hotline::runtime::python

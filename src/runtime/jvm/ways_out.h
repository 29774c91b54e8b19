#pragma once

// The JVM says how large a frame is once it is complete. A thread may be sampled while one is being
// built or taken down, though, or in a stub that has none. So the instructions ahead are run on
// symbols, up to one at which the way to the caller is known.

#include <functional>

#include "unwind/code_path.h"

namespace hotline::runtime::jvm {

// A copy of some machine code.
struct Code {
  u64 start = 0;
  ByteBuffer bytes;

  bool holds(u64 address) const { return address - start < bytes.size(); }
  // Empty outside it.
  Bytes from(u64 address) const {
    return holds(address) ? Bytes(bytes).subspan(address - start) : Bytes();
  }
  std::optional<isa::x86::Step> step_at(u64 address) const {
    return isa::x86::decode_step(from(address), ElfAddress(address));
  }
  // In one of the two forms that the JVM uses for stubs: direct, or through a register.
  bool has_call_before(u64 address) const;
};

// The caller's registers, in terms of the frame's.
struct WayOut {
  unwind::SymbolicValue return_address;
  unwind::SymbolicValue stack_pointer;
  unwind::SymbolicValue frame_pointer;
};

// From where `path` has come to, in a frame of `size` bytes that ends in the caller's frame pointer
// and the return address.
WayOut out_of_complete_frame(const unwind::CodePath& path, i64 size);
// The same where the return address is on top of the stack.
WayOut out_by_return(const unwind::CodePath& path);
WayOut out_by_frame_pointer();

struct Waypoint {
  const isa::x86::Step& step;    // It is yet to run.
  const unwind::CodePath& path;  // Up to it.
};

enum class Verdict { go_on, dead_end, found };

// Visits the instructions that can follow `address`, depth first and each once, until `judge` has
// found what it wants. A branch is taken only after the way past it has ended. False if there were
// more than `most_steps`.
bool follow_code(const Code& code, u64 address, bool is_return, size_t most_steps,
                 const std::function<Verdict(const Waypoint&)>& judge);

// It leaves the code for good, by a jump through a pointer or to somewhere else.
bool jumps_away(const isa::x86::Step& step, const Code& code);

// What a stub has done by the time that it jumps through a pointer.
enum class StubKind : u8 {
  plain,    // It has left the return address on top of the stack.
  adapter,  // It has moved that, and hands the interpreter the caller's stack pointer in r13.
  thrower,  // It has popped that, and goes to a handler of exceptions.
};

// For code that the JVM says nothing about.
std::optional<WayOut> way_out_of_stub(const Code& code, u64 address, bool is_return, StubKind kind);

}  // namespace hotline::runtime::jvm

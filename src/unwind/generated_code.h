#pragma once

#include "unwind/thread_state.h"

namespace hotline::unwind {

// Crosses the frames of code that a live runtime has generated, and that has no CFI. Any thread may
// call.
class GeneratedCode {
 public:
  struct Position {
    u64 address = 0;
    bool is_return = false;
    const RegisterFile& registers;
    const StackCopy& stack;
    u64 time = 0;  // Of the sample. The code may have been replaced since.
  };

  enum class Outcome : u8 {
    not_generated,  // By this runtime, as far as it can tell.
    crossed,
    past_copy,
    cut_by_copy,     // So early that the frame's function is not known.
    not_understood,  // The code is gone, or what it shows of its caller makes no sense.
    callers_on_heap,
  };

  struct Crossing {
    Outcome outcome = Outcome::not_generated;
    // What the frame stands for, in the runtime's own numbers. Zero if that is not known.
    u32 meaning = 0;
    // The caller's.
    u64 return_address = 0;
    u64 stack_pointer = 0;
    std::optional<u64> frame_pointer;
  };

  virtual ~GeneratedCode() = default;

  virtual Crossing cross(const Position& position) = 0;
  // Whether a walk of frame pointers may leave out the caller of the code there.
  virtual bool hides_caller(u64 address) = 0;
};

}  // namespace hotline::unwind

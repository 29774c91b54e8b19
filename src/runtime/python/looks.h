#pragma once

// Python's frames are on the heap, so a sample does not hold them. They are read at random times of
// their own, called looks, and each sample takes the nearest. Looks at a running thread are a fair
// draw from its CPU time, so shares are true even where one sample has another moment's stack.
//
// The sample's native frames belong under that stack only if both saw the thread in the same call:
// see native_calls.h.

#include <deque>
#include <functional>

#include "runtime/python/stack_reader.h"

namespace hotline::runtime::python {

struct Look {
  u64 time = 0;
  u64 until = 0;  // A thread that waits is not read again before it has run.
  PythonStack stack;
};

// What the native stacks of a look and a sample show.
enum class Likeness { other_call, unknown, same_path, same_call };
using Comparison = std::function<Likeness(const Look&)>;

struct Match {
  const Look* look = nullptr;  // Null if there is none that fits.
  // So many of its outermost frames were the same around the sample. The native code that they
  // called is that of the sample.
  size_t steady_frames = 0;
};

// One thread's looks, of one kind, oldest first.
class Looks {
 public:
  void add(Look look);
  // The last look still holds.
  void prolong(u64 time);
  // Samples come in order.
  void forget_before(u64 time);

  Match for_running(u64 time, const Comparison& compare) const;
  Match for_blocked(u64 time, const Comparison& compare) const;

 private:
  size_t first_lasting_to(u64 time) const;
  size_t frames_in_common(size_t index, i64 distance) const;

  std::deque<Look> looks_;
};

}  // namespace hotline::runtime::python

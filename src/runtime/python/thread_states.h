#pragma once

#include <vector>

#include "runtime/python/code_objects.h"

namespace hotline::runtime::python {

// A PyThreadState.
struct ThreadState {
  u64 address = 0;
  i32 inner_tid = 0;  // As the process knows it.
  u64 interpreter = 0;
  u64 gil = 0;  // The address of its interpreter's. Zero if there is none.
};

struct ThreadStates {
  static constexpr size_t most = 1 << 15;

  // Those of later interpreters come first, and within each, older threads. Empty while Python is
  // starting, and if its memory makes no sense.
  std::vector<ThreadState> list;
  // The heads of the lists, by where they are. A new thread or interpreter changes one.
  std::vector<std::pair<u64, u64>> heads;

  static ThreadStates of(const Image& image);
  bool has_newcomers(const Image& image) const;
};

// The start of the lock's structure, which is the same in every version.
struct Gil {
  u64 interval = 0;
  u64 last_holder = 0;  // The address of its state.
  i32 is_locked = 0;
  u64 switches = 0;  // How often it has gone to another thread.

  // All zeros if there is none.
  static Gil at(const Image& image, u64 address);
  u64 holder() const { return is_locked == 1 ? last_holder : 0; }
};

// Whether that futex is part of that lock.
inline bool is_in_gil(u64 futex, u64 gil) {
  constexpr u64 gil_size = 208;
  return gil != 0 && futex - gil < gil_size;
}

// Whether this thread is collecting garbage.
bool is_collecting(const Image& image, const ThreadState& state);

}  // namespace hotline::runtime::python

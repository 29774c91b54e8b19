#pragma once

#include "base/integers.h"

namespace hotline::records {

// How deep a live run's stacks have been of late. It decides which streams are worth their cost:
// see capture/opening/stack_streams.h.
enum class StackDepth : u8 {
  mixed,
  deep,          // Nearly all are deeper than the small copy.
  beyond_copies  // And some are cut even by the large one, with nothing to join them to.
};

}  // namespace hotline::records

#pragma once

#include <optional>
#include <tuple>

#include "base/flat_map.h"
#include "profile/sample.h"

namespace hotline::sharing {

// Reads from the live process the words that a sample's address was made from: global pointers,
// members that point elsewhere, and the variables that a leaf function keeps below its stack
// pointer.
//
// By then the thread has run on. So a word is believed only if those that the same load has read in
// that thread have kept their values, from one batch of samples to the next.
class LiveWords {
 public:
  // `load` tells apart the words that one sample needs.
  std::optional<u64> read(const profile::Sample& sample, u32 load, u64 address, u8 size);

 private:
  struct Probe {
    u64 address = 0;
    u64 value = 0;
    u64 read_time = 0;
    u64 change_time = 0;  // When a change was last noticed.
    u32 kept = 0;
    u32 changed = 0;
  };

  FlatMap<std::tuple<profile::Frame, i32, u32>, Probe> probes_;  // By code, thread and load.
};

}  // namespace hotline::sharing

#pragma once

#include <vector>

#include "binary/jit/address_layers.h"
#include "binary/jit/jit_code.h"

namespace hotline::binary {

// All the code that one file has announced. A runtime reuses addresses, and says nothing when it
// frees them, so pieces overlap.
class CodeHistory {
 public:
  void add(const SharedJitCode& code);

  // In the order announced.
  const std::vector<SharedJitCode>& all() const { return all_; }

  // The piece announced last at an address, or null.
  SharedJitCode latest_at(u64 address) const;
  // An earlier one there with another name, or null.
  SharedJitCode rival_at(u64 address) const;
  // The piece that was there at `time`, or null. Times must not fall by much from call to call.
  SharedJitCode at_time(u64 address, u64 time);

 private:
  std::vector<SharedJitCode> all_;
  AddressLayers<SharedJitCode> latest_;
  AddressLayers<SharedJitCode> rivals_;
  AddressLayers<SharedJitCode> so_far_;
  size_t laid_so_far_ = 0;
};

}  // namespace hotline::binary

#pragma once

#include <bit>
#include <span>

#include <sys/uio.h>

#include "base/integers.h"

namespace hotline {

// Reads the memory of a live thread, which does not notice. Returns how many bytes it read, or -1
// with errno set. EPERM means that this user may not.
inline ssize_t read_process_memory(i32 tid, u64 address, std::span<u8> bytes) {
  const iovec ours{bytes.data(), bytes.size()};
  const iovec theirs{std::bit_cast<void*>(address), bytes.size()};
  return process_vm_readv(tid, &ours, 1, &theirs, 1, 0);
}

}  // namespace hotline

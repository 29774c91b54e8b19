#include "runtime/remote_memory.h"

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/process_memory.h"

namespace hotline::runtime {

size_t LiveMemory::read_pieces(std::span<const Piece> pieces) const {
  std::array<iovec, most_pieces> ours;
  std::array<iovec, most_pieces> theirs;
  const size_t count = std::min(pieces.size(), most_pieces);
  for (size_t index = 0; index < count; ++index) {
    const auto [address, bytes] = pieces[index];
    ours[index] = {bytes.data(), bytes.size()};
    theirs[index] = {std::bit_cast<void*>(address), bytes.size()};
  }
  return std::max<ssize_t>(process_vm_readv(pid_, ours.data(), count, theirs.data(), count, 0), 0);
}

bool LiveMemory::is_refused() const {
  std::array<u8, 1> byte{};
  return read_process_memory(pid_, 0, byte) < 0 && errno == EPERM;
}

}  // namespace hotline::runtime

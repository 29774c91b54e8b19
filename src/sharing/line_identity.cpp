#include "sharing/line_identity.h"

#include <algorithm>

namespace hotline::sharing {

bool is_kernel_address(ProcessAddress address) { return address.value >> 56 == 0xff; }

LineId line_at(const process::Process& process, const process::Mapping* mapping,
               ProcessAddress start) {
  if (is_kernel_address(start)) return {LineId::Space::kernel, 0, start.value};
  if (mapping != nullptr && mapping->shared_memory != 0) {
    const FileOffset offset = mapping->shared_offset + (start - mapping->start);
    return {LineId::Space::shared, mapping->shared_memory, offset.value};
  }
  return {LineId::Space::process, process.serial, start.value};
}

std::optional<ProcessAddress> address_in(const process::Process& process, const LineId& line) {
  if (line.space == LineId::Space::process && line.owner == process.serial) {
    return ProcessAddress(line.start);
  }
  if (line.space != LineId::Space::shared) return std::nullopt;
  for (ProcessAddress next; const auto* mapping = process.memory.first_ending_after(next);
       next = mapping->end) {
    const ProcessAddress address =
        mapping->start + (FileOffset(line.start) - mapping->shared_offset);
    if (mapping->shared_memory == line.owner && mapping->contains(address)) return address;
  }
  return std::nullopt;
}

// The mapping that holds a global does not say whose it is: .bss is anonymous, and data mappings
// may not have been recorded. But linkers put writable data after the code.
std::optional<ImageAnchor> anchor_in(const process::AddressSpace& memory, ProcessAddress start) {
  constexpr size_t most_mappings_after_code = 8;
  const process::Mapping* below = memory.last_starting_by(start);
  for (size_t tried = 0; tried < most_mappings_after_code && below != nullptr; ++tried) {
    if (below->executable) return ImageAnchor{below->first_byte, start - below->start};
    below = memory.last_starting_by(below->start - 1);
  }
  return std::nullopt;
}

}  // namespace hotline::sharing

#pragma once

// libdw checks that CFI stays within its section, but not what it costs: six bytes that save
// register 100,000,000 make it fill 1.6 GB. A table is therefore skimmed before libdw sees it.

#include <optional>
#include <vector>

#include "binary/elf_file.h"

namespace hotline::binary {

// Far above what compilers write.
constexpr u64 max_cfi_register = 255;
constexpr size_t max_remembered_states = 256;
constexpr size_t max_cfi_entry_size = size_t{1} << 20;

// Where each function's entry (FDE) is in `table`, which is .eh_frame or .debug_frame. Nothing if
// any entry is past the limits above.
std::optional<std::vector<u64>> entries_within_limits(const ElfFile& file, const Section& table);

// Whether .eh_frame_hdr is there, is sorted, and leads to nothing but those `entries` of
// `eh_frame`.
bool has_sound_index(const ElfFile& file, const Section& eh_frame, const std::vector<u64>& entries);

}  // namespace hotline::binary

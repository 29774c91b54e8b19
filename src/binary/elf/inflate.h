#pragma once

#include "binary/elf_file.h"

namespace hotline::binary {

// Both throw Malformed, also if the result would be larger than any real file's.

// The content of a section that is stored as `stored`: plain, or compressed with zlib or zstd.
Blob inflate_section(Blob stored, const Section& section, bool is_64_bit);

// An .xz stream, as MiniDebugInfo is.
Blob inflate_xz(Bytes stream);

}  // namespace hotline::binary

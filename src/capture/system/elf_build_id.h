#pragma once

#include "base/build_id.h"
#include "base/file.h"

namespace hotline::capture {

// The build id in a file's note segments, as the kernel finds it for the mappings that it reports.
// Empty for a file that has none, or is no ELF file.
BuildId read_elf_build_id(const Descriptor& file);

}  // namespace hotline::capture

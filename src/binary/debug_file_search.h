#pragma once

#include <memory>

#include "binary/context.h"
#include "binary/file_search.h"

namespace hotline::binary {

bool has_dwarf(const ElfFile& file);

// The places of a debug file with this build id: under `root`, under our own, and in the cache.
std::vector<Place> places_by_build_id(const BuildId& id, const Root& root, const Context& context);

// The file that holds what was stripped from `file`, whose own place is or was `origin`. It is
// sought by build id and by .gnu_debuglink, as gdb does. Null if this machine has none.
std::unique_ptr<ElfFile> find_debug_file(const ElfFile& file, const Place& origin,
                                         const Context& context, FileSearch& search);

}  // namespace hotline::binary

#pragma once

// perf's build-id cache keeps the files of one build in a folder under the binary's own path, and
// links to that folder by build id:
//
//   ~/.debug/usr/bin/ls/15dfff32…/elf
//   ~/.debug/.build-id/15/dfff32… -> ../../usr/bin/ls/15dfff32…

#include <string>
#include <string_view>

#include "base/build_id.h"
#include "binary/module_table.h"
#include "binary/place.h"

namespace hotline::binary {

namespace cache_entry {
constexpr std::string_view elf = "elf";
constexpr std::string_view debug = "debug";
constexpr std::string_view vdso = "vdso";
constexpr std::string_view kallsyms = "kallsyms";
// hotline's own: see kallsyms_index.h.
constexpr std::string_view kallsyms_index = "kallsyms-index";
// The sampled parts of a process's JIT map and jitdump.
constexpr std::string_view jit_map = "jit-map";
constexpr std::string_view jitdump = "jitdump";
}  // namespace cache_entry

// Where new entries go. Empty if the user has no home folder.
std::string cache_folder(const SymbolOptions& options);

// ".build-id/15/dfff32…", which /usr/lib/debug uses as well.
std::string build_id_link(const BuildId& id);
std::string path_in_cache(const BuildId& id, std::string_view entry);

Place cached_file(const SymbolOptions& options, const BuildId& id, std::string_view entry);

}  // namespace hotline::binary

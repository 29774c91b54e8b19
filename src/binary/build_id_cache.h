#pragma once

#include <string>
#include <vector>

#include "base/notices.h"
#include "binary/module_table.h"

namespace hotline::binary {

// Copies what names a module's addresses into the build-id cache, so that a recording of it can be
// read after a rebuild, an upgrade or a reboot: the file that was really mapped, the vdso, or
// kallsyms. `module` belongs to a live run.
//
// For JIT code it is what has been sampled so far. So call it at the end, once for each distinct
// build id, and list that id under the module's path in the recording.
//
// Any thread, and any number of recorders, may call. It takes as long as copying the file does,
// unless the cache has it already. A failure is a notice, and leaves nothing half written.
// Returns the number of bytes that it copied.
u64 keep_in_cache(const Module& module, const SymbolOptions& options, Notices& notices);

}  // namespace hotline::binary

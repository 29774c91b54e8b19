#pragma once

#include <string>

#include "base/file.h"

namespace hotline {

// open_regular_file() for a path that a recording or a target chose. It also refuses the files of
// /proc, /sys and their like, which look regular but act: reading /proc/kmsg consumes the kernel's
// messages, and closing tracefs's free_buffer frees the trace. So does open_regular_file_in().
Lookup<Descriptor> open_foreign_file(const std::string& path);

}  // namespace hotline

#pragma once

// What the kernel under hotline says about itself.

#include <string_view>

#include "base/build_id.h"
#include "base/lookup.h"

namespace hotline::binary {

constexpr const char* running_kallsyms = "/proc/kallsyms";

// Empty if it does not say.
BuildId running_kernel_build_id();
BuildId running_module_build_id(std::string_view name);

// Its memory, through /proc/kcore.
Lookup<ByteBuffer> read_running_kernel(u64 address, u64 size);

}  // namespace hotline::binary

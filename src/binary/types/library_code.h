#pragma once

// What is the toolchain's, and not the user's: nobody fixes false sharing inside <atomic>.

#include <string_view>

#include "binary/module.h"

namespace hotline::binary {

bool is_toolchain_source(std::string_view path);

// The C, C++, Fortran and OpenMP runtimes.
bool is_runtime_library(const Module& module);

}  // namespace hotline::binary

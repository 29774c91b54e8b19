#pragma once

// What is the user's own code, as against that of libraries, the toolchain and the kernel.

#include <string_view>

#include "binary/module.h"

namespace hotline::analysis {

// The file came with the compiler, the system or a package manager, so the user did not write it.
bool is_library_source(std::string_view path);

// A program, a library that is not the system's, or generated code.
bool may_hold_own_code(const binary::Module& module);

// For a function of such a module. `file` is where it is written, or empty if that is not known.
bool is_own_function(std::string_view name, std::string_view file);

}  // namespace hotline::analysis

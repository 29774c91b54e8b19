#pragma once

#include <string>

#include "analysis/calls/frame_names.h"

namespace hotline::exports {

enum class CodeKind { unknown, program, library, kernel, jit, wait };

CodeKind kind_of(const binary::Module& module);

// The function's name, or else its object's in brackets, "[libfoo.so]", so that code without names
// is one frame and not one for each address. Printable.
std::string function_or_object(const analysis::NamedFrame& code);

}  // namespace hotline::exports

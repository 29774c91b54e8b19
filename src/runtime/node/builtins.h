#pragma once

#include "runtime/runtime.h"

namespace hotline::runtime::node {

// V8's builtins do a JavaScript function's own work: they are its bytecodes, its property look-ups
// and its calls. This reader adds no frames, and marks as machinery the builtins that such a
// function has called, so that their time is its own.
std::unique_ptr<Reader> make_reader();

}  // namespace hotline::runtime::node

#pragma once

#include "runtime/runtime.h"

namespace hotline::runtime::python {

// For CPython. It looks at all such processes from one thread, which it starts when it needs it.
std::unique_ptr<Reader> make_reader();

}  // namespace hotline::runtime::python

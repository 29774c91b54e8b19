#pragma once

#include <string>

namespace hotline::binary {

// Whether libiberty would take hours over this name, or overflow the stack. Two hundred bytes can
// do the first and a few thousand the second, before any output that could be cut off.
bool is_costly_to_demangle(const std::string& mangled);

}  // namespace hotline::binary

#pragma once

// Two hundred bytes can keep libiberty busy for hours, and a few thousand can overflow its stack,
// before it prints anything that could be cut off.

#include <string>

namespace hotline::binary {

bool is_costly_cpp_name(const std::string& mangled, int options);

// In Rust's names it counts through the lifetimes of a binder, for<'a, 'b, …>, even where it prints
// none. This changes whatever looks like a binder of thousands, so that the name fails at once if
// it is one. If it was only part of an identifier, such as CFGuard, the name still demangles.
std::string with_large_binders_broken(std::string mangled);

}  // namespace hotline::binary

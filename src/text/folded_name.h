#pragma once

#include <string>
#include <string_view>

#include "base/integers.h"

namespace hotline::text {

// A function's name, printable and in at most `width` columns. What goes first is what says least:
// template arguments and parameters from the deepest outwards, and then the outer scopes. What
// tells it from others of its name stays, if it takes no more than half of the width.
//
//   std::vector<std::pair<int, int>>::push_back  →  std::vector<…>::push_back  →  …::push_back
std::string folded_name(std::string_view name, size_t width);

// A function that has no name is called "0x0000000000001a2b", as in perf. This makes that
// "libfoo.so+0x1a2b", and leaves any other name as it is.
std::string readable_name(std::string_view name, std::string_view object);

}  // namespace hotline::text

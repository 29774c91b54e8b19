#pragma once

#include <string>
#include <string_view>

#include "base/integers.h"

namespace hotline {

// Names and source text come from other people. This is the one gate that they pass on the way to
// a terminal or a text file: the result is valid UTF-8, with control characters, direction
// overrides and invalid bytes written as \xNN. Applying it twice changes nothing.
std::string printable(std::string_view text);
void append_printable(std::string& output, std::string_view text);

// The terminal columns that printable text takes.
size_t display_width(std::string_view text);

// The longest start of printable text that fits in `columns`.
std::string_view clip_to_width(std::string_view text, size_t columns);

}  // namespace hotline

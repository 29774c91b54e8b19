#pragma once

#include <optional>
#include <string_view>

#include "session/messages.h"

namespace hotline::commands {

using session::tell;
using session::tell_unless_quiet;

// Thrown when whoever reads standard output has gone. It ends the program quietly.
struct OutputClosed {};

// Writes to standard output, unbuffered. Throws OutputClosed, or Error.
void print(std::string_view text);

// Both standard input and standard output are a terminal.
bool is_interactive();

// The columns of standard output, if it is a terminal.
std::optional<size_t> output_width();

// Standard output is a terminal, and NO_COLOR is not set.
bool wants_colour();

}  // namespace hotline::commands

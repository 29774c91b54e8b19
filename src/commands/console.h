#pragma once

#include <string_view>

#include "base/notices.h"

namespace hotline::commands {

// Thrown when whoever reads standard output has gone. It ends the program quietly.
struct OutputClosed {};

// Writes to standard output, unbuffered. Throws OutputClosed, or Error.
void print(std::string_view text);

// Writes "hotline: MESSAGE" to standard error, made printable.
void tell(std::string_view message);
void tell(const Notice& notice);
void tell(const Notices& notices, bool verbose);

// Both standard input and standard output are a terminal.
bool is_interactive();

// Standard output is a terminal, and NO_COLOR is not set.
bool wants_colour();

}  // namespace hotline::commands

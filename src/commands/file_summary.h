#pragma once

#include <string>

#include "session/input.h"

namespace hotline::commands {

// For --header: lines that start with '#'.
std::string header_text(const session::Input& input);

// --header-only and --stats. Neither looks for any binary.
void print_header_only(const session::InputOptions& input, Notices& notices);
void print_statistics(const session::InputOptions& input, Notices& notices);

}  // namespace hotline::commands

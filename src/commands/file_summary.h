#pragma once

#include <string>

#include "commands/input.h"

namespace hotline::commands {

// For --header: lines that start with '#'.
std::string header_text(const Input& input);

// --header-only and --stats. Neither looks for any binary.
void print_header_only(const InputOptions& input, Notices& notices);
void print_statistics(const InputOptions& input, Notices& notices);

}  // namespace hotline::commands

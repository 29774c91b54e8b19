#pragma once

#include <string>
#include <string_view>

namespace hotline::analysis {

// `arguments` are as in process::ThreadLabel, and `name` stands in if there are none. Raw.
std::string command_line(std::string_view arguments, std::string_view name);
// Without the program's folder. A long one keeps only what look like its files: "cc1plus …
// parse.cpp".
std::string brief_command_line(std::string_view arguments, std::string_view name);

}  // namespace hotline::analysis

#pragma once

#include <memory>
#include <span>
#include <string>

#include "commands/command.h"

namespace hotline::commands {

// `hotline` itself, whose subcommands are all the others.
std::unique_ptr<Command> make_root_command();

// Runs a command line, without the program's name, and returns the exit status: 1 after an Error,
// 2 after a UsageError.
int run_command_line(std::span<const std::string> arguments);

}  // namespace hotline::commands

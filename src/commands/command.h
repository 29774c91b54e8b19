#pragma once

#include <memory>
#include <string>
#include <vector>

#include "commands/options.h"

namespace hotline::commands {

struct Example {
  std::string command_line;
  std::string purpose;
};

struct CommandHelp {
  std::string name;      // "top"; for a subcommand, "record"
  std::string summary;   // One line, capitalised, with no full stop.
  std::string operands;  // "[-- COMMAND...]"
  std::vector<Example> examples;
};

// A subcommand of hotline. NAME_command.cpp defines one, and `make_NAME_command()` to create it.
class Command {
 public:
  virtual ~Command() = default;

  virtual CommandHelp help() const = 0;
  virtual void declare(Options& options) = 0;

  // Runs after the options have been applied, and returns the exit status. Throws Error.
  virtual int run(const std::vector<std::string>& operands) = 0;

  // If the first argument names one of these, it runs instead.
  virtual std::vector<std::unique_ptr<Command>> subcommands() const { return {}; }
};

std::vector<std::unique_ptr<Command>> all_commands();

}  // namespace hotline::commands

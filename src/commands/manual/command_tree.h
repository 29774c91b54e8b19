#pragma once

#include <string>
#include <vector>

#include "commands/command.h"

// The commands and their options as plain data, for the man page and the shells' completion.
namespace hotline::commands::manual {

// What a shell may offer for an option's value, or for an operand.
struct Offer {
  enum class Kind { nothing, words, files, folders, pids, users, command };

  Kind kind = Kind::nothing;
  std::vector<std::string> words;
};

struct ListedOption {
  std::string section;
  Option option;  // With no handler.
  Offer offer;
};

struct ListedCommand {
  std::string path;  // "hotline c2c record"
  CommandHelp help;
  std::vector<ListedOption> options;  // Those that help lists, and --help.
  Offer operands;
  std::vector<CommandHelp> subcommands;
};

// `hotline` first, and each command before its subcommands.
std::vector<ListedCommand> list_commands();

}  // namespace hotline::commands::manual

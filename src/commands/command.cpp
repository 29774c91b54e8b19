#include "commands/command.h"

namespace hotline::commands {

#define HOTLINE_COMMAND(name) std::unique_ptr<Command> make_##name##_command();
#include "command_list.inc"
#undef HOTLINE_COMMAND

std::vector<std::unique_ptr<Command>> all_commands() {
  std::vector<std::unique_ptr<Command>> commands;
#define HOTLINE_COMMAND(name) commands.push_back(make_##name##_command());
#include "command_list.inc"
#undef HOTLINE_COMMAND
  return commands;
}

}  // namespace hotline::commands

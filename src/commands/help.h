#pragma once

#include <string>
#include <string_view>

#include "commands/command.h"

namespace hotline::commands {

// Brief help explains the everyday options, and only names the others.
enum class HelpLength { brief, full };

// `path` is how the command is called: "hotline c2c record".
std::string help_text(std::string_view path, const Command& command, const Options& options,
                      HelpLength length);

// "-F, --freq HZ"
std::string synopsis_of(const Option& option);

}  // namespace hotline::commands

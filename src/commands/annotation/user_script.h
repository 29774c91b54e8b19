#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "base/file.h"

namespace hotline::commands {

// The executables in $XDG_CONFIG_HOME/hotline or ~/.config/hotline, by name. One that another user
// could have changed is left out, since hotline often runs as root.
std::vector<std::filesystem::path> user_scripts();

// Runs one, with no shell and no terminal, on `input` from its start. Returns what it wrote to
// either stream, and a last line if it failed. Throws Error if it cannot be started.
std::string run_user_script(const std::filesystem::path& script, const Descriptor& input,
                            const std::stop_token& stop);

}  // namespace hotline::commands

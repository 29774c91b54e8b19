#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "commands/manual/command_tree.h"

namespace hotline::commands::manual {

std::string man_page(const std::vector<ListedCommand>& commands);
std::string bash_completion(const std::vector<ListedCommand>& commands);
std::string zsh_completion(const std::vector<ListedCommand>& commands);
std::string fish_completion(const std::vector<ListedCommand>& commands);

// With a backslash before each of the `special` characters.
inline std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

}  // namespace hotline::commands::manual

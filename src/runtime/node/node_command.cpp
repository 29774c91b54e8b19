#include "runtime/node/node_command.h"

#include <algorithm>
#include <array>

#include "base/file.h"
#include "base/string_tools.h"

namespace hotline::runtime::node {
namespace {

constexpr size_t script_bytes_searched = 64 << 10;

bool is_node_tool(std::string_view word) {
  constexpr auto tools = std::to_array<std::string_view>(
      {"node", "nodejs", "npm", "npx", "yarn", "yarnpkg", "pnpm", "pnpx", "corepack"});
  return std::ranges::count(tools, base_name(word)) != 0 ||
         word.find("node_modules/.bin/") != word.npos;
}

bool mentions_node_tool(std::string_view text) {
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n;&|()`'\"={}"));
    if (is_node_tool(word)) return true;
    text.remove_prefix(std::min(text.size(), word.size() + 1));
  }
  return false;
}

bool is_shell(std::string_view program) {
  constexpr auto shells = std::to_array<std::string_view>({"sh", "bash", "dash", "zsh", "ksh"});
  return std::ranges::count(shells, base_name(program)) != 0;
}

// In a script of another language, `node` is more likely a variable.
bool is_script_that_starts_node(const std::string& path, bool is_given_to_shell) {
  const Lookup<Descriptor> file = open_regular_file(path);
  ByteBuffer bytes(script_bytes_searched);
  bytes.resize(file ? read_at(*file, 0, bytes) : 0);
  const std::string_view text = text_of(bytes);
  if (!text.starts_with("#!")) return is_given_to_shell && mentions_node_tool(text);
  std::string_view first_line = text.substr(0, text.find('\n'));
  if (mentions_node_tool(first_line)) return true;
  while (!first_line.empty()) {
    if (is_shell(take_word(first_line))) return mentions_node_tool(text);
  }
  return false;
}

}  // namespace

bool starts_node(std::span<const std::string> command, const std::string& program) {
  if (is_script_that_starts_node(program, false)) return true;
  bool follows_shell = false;
  for (const std::string& word : command) {
    if (follows_shell ? mentions_node_tool(word) : is_node_tool(word)) return true;
    if (is_script_that_starts_node(word, follows_shell)) return true;
    follows_shell |= is_shell(word);
  }
  return false;
}

}  // namespace hotline::runtime::node

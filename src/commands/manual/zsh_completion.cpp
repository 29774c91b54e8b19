#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands/manual/generators.h"

namespace hotline::commands::manual {
namespace {

// The file may be loaded from $fpath, as the body of _hotline, or be sourced.
constexpr const char* zsh_closing = R"(if [[ $funcstack[1] == _hotline ]]; then
  _hotline "$@"
else
  compdef _hotline hotline
fi
)";

// The first two words become one command, if the second is among the subcommands.
constexpr const char* zsh_descent = R"(  local -a subcommands=(
{}  )
  if ((CURRENT > 2 && $subcommands[(I)${{(b)words[2]}}:*])); then
    shift words
    ((CURRENT--))
    {}_$words[1]
    return
  fi
  ((CURRENT == 2)) && [[ $PREFIX != -* ]] && _describe command subcommands && return
)";

std::string zsh_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

std::string zsh_action(const Offer& offer) {
  constexpr std::array actions{" ", "", "_files", "_files -/", "_pids", "_users", "_normal"};
  if (offer.kind == Offer::Kind::words) return fmt::format("({})", fmt::join(offer.words, " "));
  return actions[static_cast<size_t>(offer.kind)];
}

std::string zsh_option(const ListedOption& listed, const std::string& name) {
  const Option& option = listed.option;
  const std::string help = with_backslashes(option.help, "\\[]:");
  if (option.value == Option::Value::none) return fmt::format("*{}[{}]", name, help);
  const bool is_attached = option.value == Option::Value::attached;
  const char* joint =
      name.starts_with("--") ? (is_attached ? "=-" : "=") : (is_attached ? "-" : "+");
  return fmt::format("*{}{}[{}]{}{}:{}", name, joint, help,
                     option.value == Option::Value::required ? ":" : "::",
                     with_backslashes(option.value_name, ":"), zsh_action(listed.offer));
}

std::string zsh_function(const ListedCommand& command) {
  std::string name = "_" + command.path;
  std::ranges::replace(name, ' ', '_');
  std::string text = name + "() {\n";
  std::string subcommands;
  for (const CommandHelp& subcommand : command.subcommands) {
    subcommands += fmt::format("    {}\n", zsh_word(subcommand.name + ":" + subcommand.summary));
  }
  if (!subcommands.empty()) text += fmt::format(zsh_descent, subcommands, name);
  std::vector<std::string> words{"_arguments -s -S"};
  for (const ListedOption& listed : command.options) {
    for (const std::string& spelling : listed.option.names) {
      words.push_back(zsh_word(zsh_option(listed, spelling)));
    }
  }
  if (command.operands.kind == Offer::Kind::command) {
    words.emplace_back("'(-)1:command: _command_names -e' '*::argument: _normal'");
  } else if (command.operands.kind != Offer::Kind::nothing) {
    words.push_back(zsh_word("*:operand:" + zsh_action(command.operands)));
  }
  return fmt::format("{}  {}\n}}\n\n", text, fmt::join(words, " \\\n    "));
}

}  // namespace

std::string zsh_completion(const std::vector<ListedCommand>& commands) {
  std::string script = "#compdef hotline\n# Written by `hotline generate zsh`.\n\n";
  for (const ListedCommand& command : commands) script += zsh_function(command);
  return script + zsh_closing;
}

}  // namespace hotline::commands::manual

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands/manual/generators.h"

namespace hotline::commands::manual {
namespace {

// _hotline_describe, which is generated, sets `commands`, `options` and `operands` for a command,
// and `value` if the option that it is given needs one.
constexpr const char* bash_driver = R"bash(
_hotline_offer() {
  local kind=${1%% *} word=$2 found=
  case $kind in
    words) found=$(compgen -W "${1#words}" -- "$word") ;;
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    pids) found=$(compgen -W "$(cd /proc && echo [0-9]*)" -- "$word") ;;
    users) found=$(compgen -u -- "$word") ;;
    command) compopt -o filenames && found=$(compgen -c -- "$word") ;;
  esac
  [[ -z $found ]] || mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY <<<"$found"
}

_hotline() {
  local path=hotline word=$2 index=1 commands options operands value ended=
  COMPREPLY=()
  _hotline_describe "$path"
  while ((index < COMP_CWORD)) && [[ " $commands " == *" ${COMP_WORDS[index]} "* ]]; do
    path+=" ${COMP_WORDS[index++]}"
    _hotline_describe "$path"
  done
  local first=$index
  for (( ; index < COMP_CWORD; ++index)); do
    if [[ $ended && $operands == command ]]; then
      _hotline_offer files
      return
    fi
    _hotline_describe "$path" "${COMP_WORDS[index]}"
    if [[ $value ]]; then
      # bash makes words of the = and : in a value.
      while [[ ${COMP_WORDS[++index]} == [=:] || ${COMP_WORDS[index + 1]} == [=:] ]]; do :; done
      if ((index >= COMP_CWORD)); then
        _hotline_offer "$value" "$word"
        return
      fi
    elif [[ ${COMP_WORDS[index]} == -- ]]; then
      ended=yes
    elif [[ ${COMP_WORDS[index]} != -* && $operands == command ]]; then
      _hotline_offer files
      return
    fi
  done
  if [[ $word == -* && ! $ended ]]; then
    _hotline_offer "words $options" "$word"
    return
  fi
  ((first < COMP_CWORD)) || _hotline_offer "words $commands" "$word"
  ((${#COMPREPLY[@]} > 0)) || _hotline_offer "$operands" "$word"
}

complete -F _hotline hotline
)bash";

std::string bash_offer(const Offer& offer) {
  constexpr std::array kinds{"nothing", "words", "files", "folders", "pids", "users", "command"};
  const std::string text =
      fmt::format("{} {}", kinds[static_cast<size_t>(offer.kind)], fmt::join(offer.words, " "));
  return fmt::format("'{}'", trim(text));
}

std::string bash_case(const ListedCommand& command) {
  std::vector<std::string> subcommands;
  for (const CommandHelp& subcommand : command.subcommands) subcommands.push_back(subcommand.name);
  std::vector<std::string> names;
  std::string values;
  for (const auto& [section, option, offer] : command.options) {
    names.insert(names.end(), option.names.begin(), option.names.end());
    if (option.value != Option::Value::required && option.value != Option::Value::optional) {
      continue;
    }
    values +=
        fmt::format("        {}) value={} ;;\n", fmt::join(option.names, " | "), bash_offer(offer));
  }
  if (!values.empty()) values = "      case ${2-} in\n" + values + "      esac\n";
  return fmt::format(
      "    '{}')\n      commands='{}'\n      options='{}'\n      operands={}\n{}      ;;\n",
      command.path, fmt::join(subcommands, " "), fmt::join(names, " "),
      bash_offer(command.operands), values);
}

}  // namespace

std::string bash_completion(const std::vector<ListedCommand>& commands) {
  std::string script =
      "# Written by `hotline generate bash`.\n\n_hotline_describe() {\n  value=\n  case $1 in\n";
  for (const ListedCommand& command : commands) script += bash_case(command);
  return script + "  esac\n}\n" + bash_driver;
}

}  // namespace hotline::commands::manual

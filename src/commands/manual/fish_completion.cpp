#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands/manual/generators.h"

namespace hotline::commands::manual {
namespace {

constexpr const char* fish_opening = R"(# Written by `hotline generate fish`.

# Whether the line so far is of this command, and not of one of its subcommands.
function __hotline_in
    set -l path hotline
    for word in (commandline -opc)[2..]
        contains -- "$path $word" {}; or break
        set path "$path $word"
    end
    test "$path" = "$argv"
end

function __hotline_right_after
    test (count (commandline -opc)) = (count $argv); and __hotline_in $argv
end

function __hotline_past_options
    contains -- -- (commandline -opc)
end

function __hotline_complete_command
    set -l words (commandline -opc)
    set -l skipped (contains -i -- -- $words; or count $words)
    set -e words[..$skipped]
    complete --do-complete=(string join -- ' ' (string escape -- $words) (commandline -ct))
end

complete -c hotline -f
)";

std::string fish_word(std::string_view text) {
  return fmt::format("'{}'", with_backslashes(text, "\\'"));
}

std::string fish_offer(const Offer& offer) {
  constexpr std::array offers{"",
                              "",
                              " -F",
                              " -a '(__fish_complete_directories)'",
                              " -a '(__fish_complete_pids)'",
                              " -a '(__fish_complete_users)'",
                              " -a '(__hotline_complete_command)'"};
  if (offer.kind == Offer::Kind::words) return fmt::format(" -a '{}'", fmt::join(offer.words, " "));
  return offers[static_cast<size_t>(offer.kind)];
}

std::string fish_rules(const ListedCommand& command) {
  std::string text = "\n";
  for (const CommandHelp& subcommand : command.subcommands) {
    text += fmt::format("complete -c hotline -n '__hotline_right_after {}' -a {} -d {}\n",
                        command.path, subcommand.name, fish_word(subcommand.summary));
  }
  for (const auto& [section, option, offer] : command.options) {
    text += fmt::format("complete -c hotline -n '__hotline_in {}; and not __hotline_past_options'",
                        command.path);
    for (const std::string& name : option.names) {
      text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    }
    if (option.value == Option::Value::required || option.value == Option::Value::optional) {
      text += offer.kind == Offer::Kind::files ? " -r" : " -x";
    }
    text += fmt::format("{} -d {}\n", fish_offer(offer), fish_word(option.help));
  }
  if (command.operands.kind == Offer::Kind::nothing) return text;
  return text + fmt::format("complete -c hotline -n '__hotline_in {}'{}\n", command.path,
                            fish_offer(command.operands));
}

}  // namespace

std::string fish_completion(const std::vector<ListedCommand>& commands) {
  std::vector<std::string> paths;
  std::string rules;
  for (const ListedCommand& command : commands) {
    paths.push_back(fish_word(command.path));
    rules += fish_rules(command);
  }
  return fmt::format(fish_opening, fmt::join(paths, " ")) + rules;
}

}  // namespace hotline::commands::manual

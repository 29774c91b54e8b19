#include "commands/manual/command_tree.h"

#include <algorithm>

#include "commands/dispatch.h"

namespace hotline::commands::manual {
namespace {

using Kind = Offer::Kind;

bool accepts(const Option& option, std::string_view value) {
  try {
    option.apply(value);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::vector<std::string> lower_case_words(std::string text) {
  const auto is_between_words = [](char letter) {
    return std::string_view(",.:;()[]`'|").find(letter) != std::string_view::npos;
  };
  std::ranges::replace_if(text, is_between_words, ' ');
  std::vector<std::string> words;
  for (const std::string_view word : split(text, ' ')) {
    const bool is_word = word.size() > 1 && word.front() >= 'a' && word.front() <= 'z';
    if (is_word && std::ranges::count(words, word) == 0) words.emplace_back(word);
  }
  return words;
}

// An option's help names its choices, and its handler tells those from the other words there. So
// no list has to be kept in step with either.
Offer choices_of(const Option& option) {
  if (accepts(option, "no-such-choice")) return {};
  std::vector<std::string> words = lower_case_words(option.help);
  std::erase_if(words, [&](const std::string& word) { return !accepts(option, word); });
  return {words.empty() ? Kind::nothing : Kind::words, words};
}

Offer offer_for_value(const Option& option) {
  const std::string& name = option.value_name;
  if (option.value == Option::Value::none) return {};
  if (name == "FILE") return {Kind::files};
  if (name == "DIR" || name == "FOLDER") return {Kind::folders};
  if (name == "PIDS") return {Kind::pids};
  if (name == "USER") return {Kind::users};
  if (option.names.back() == "--event") {
    return {Kind::words,
            {"cycles", "instructions", "cache-misses", "branch-misses", "cpu-clock", "task-clock",
             "page-faults", "context-switches"}};
  }
  return choices_of(option);
}

Offer offer_for_operands(const std::string& usage) {
  if (usage == "[-- COMMAND...]") return {Kind::command};
  if (usage == "[OLD NEW]") return {Kind::files};
  if (usage.find('|') != std::string::npos) return {Kind::words, lower_case_words(usage)};
  return {};
}

void add_command(Command& command, const std::string& path, std::vector<ListedCommand>& list) {
  ListedCommand listed{path, command.help(), {}, offer_for_operands(command.help().operands)};
  Options options;
  command.declare(options);
  for (const Options::Section& section : options.sections()) {
    for (const Option& option : section.options) {
      if (option.help.empty()) continue;
      listed.options.push_back({section.title, option, offer_for_value(option)});
      listed.options.back().option.apply = nullptr;
    }
  }
  listed.options.push_back(
      {"", {.names = {"-h", "--help"}, .help = "Show the main options, and examples"}});
  listed.options.push_back({"", {.names = {"--help-all"}, .help = "Explain every option"}});
  const auto subcommands = command.subcommands();
  for (const auto& subcommand : subcommands) listed.subcommands.push_back(subcommand->help());
  list.push_back(std::move(listed));
  for (const auto& subcommand : subcommands) {
    add_command(*subcommand, path + " " + subcommand->help().name, list);
  }
}

}  // namespace

std::vector<ListedCommand> list_commands() {
  std::vector<ListedCommand> list;
  add_command(*make_root_command(), "hotline", list);
  return list;
}

}  // namespace hotline::commands::manual

#include "commands/help.h"

#include <utility>

#include <fmt/format.h>

namespace hotline::commands {
namespace {

constexpr size_t label_width = 28;
constexpr size_t page_width = 100;

// A label, and beside it its explanation, wrapped.
std::string entry(std::string_view label, std::string_view explanation, size_t width) {
  std::string text;
  std::string line = fmt::format("  {:{}} ", label, width);
  const auto start_line = [&] { text += std::exchange(line, std::string(width + 3, ' ')) + '\n'; };
  if (label.size() > width) {
    line.pop_back();
    start_line();
  }
  for (const std::string_view word : split(explanation, ' ')) {
    if (line.size() + 1 + word.size() > page_width) start_line();
    line += fmt::format(" {}", word);
  }
  return text + line + '\n';
}

std::string titled(std::string_view title, const std::string& entries) {
  return entries.empty() ? "" : fmt::format("\n{}:\n{}", title, entries);
}

}  // namespace

std::string synopsis_of(const Option& option) {
  std::string names = fmt::format("{}", fmt::join(option.names, ", "));
  if (option.value == Option::Value::none) return names;
  if (option.value == Option::Value::attached)
    return fmt::format("{}[={}]", names, option.value_name);
  if (option.value == Option::Value::optional)
    return fmt::format("{} [{}]", names, option.value_name);
  return fmt::format("{} {}", names, option.value_name);
}

std::string help_text(std::string_view path, const Command& command, const Options& options) {
  const CommandHelp help = command.help();
  const std::string usage = fmt::format("{} [OPTIONS] {}", path, help.operands);
  std::string text = fmt::format("{}.\n\nUsage: {}\n", help.summary, trim(usage));

  std::string subcommands;
  for (const auto& subcommand : command.subcommands()) {
    subcommands += entry(subcommand->help().name, subcommand->help().summary, 10);
  }
  text += titled("Commands", subcommands);

  for (const Options::Section& section : options.sections()) {
    std::string entries;
    for (const Option& option : section.options) {
      if (!option.help.empty()) entries += entry(synopsis_of(option), option.help, label_width);
    }
    text += titled(section.title, entries);
  }

  std::string examples;
  for (const Example& example : help.examples) {
    examples += entry(example.command_line, example.purpose, 44);
  }
  return text + titled("Examples", examples);
}

}  // namespace hotline::commands

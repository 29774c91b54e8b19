#include "commands/help.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace hotline::commands {
namespace {

constexpr size_t label_width = 28;
constexpr size_t page_width = 100;

// `words` after the start of a line, and on further lines after `indent` blanks.
std::string wrapped(std::string line, std::string_view words, size_t indent) {
  std::string text;
  for (const std::string_view word : split(words, ' ')) {
    if (line.size() + 1 + word.size() > page_width) {
      text += std::exchange(line, std::string(indent, ' ')) + '\n';
    }
    line += fmt::format(" {}", word);
  }
  return text + line + '\n';
}

// A label, and beside it its explanation.
std::string entry(std::string_view label, std::string_view explanation, size_t width) {
  const bool fits = label.size() <= width;
  return (fits ? "" : fmt::format("  {}\n", label)) +
         wrapped(fmt::format("  {:{}} ", fits ? label : "", width), explanation, width + 3);
}

std::string titled(std::string_view title, const std::string& entries) {
  return entries.empty() ? "" : fmt::format("\n{}:\n{}", title, entries);
}

bool is_everyday(const Option& option) {
  constexpr auto names = std::to_array<std::string_view>(
      {"--input",    "--output",   "--format",         "--stdio",      "--stdio2",
       "--all-cpus", "-p",         "--event",          "--freq",       "-g",
       "--delay",    "--sort",     "--fields",         "--symbol",     "--print-line",
       "--children", "--rank",     "--percent-limit",  "--fail-above", "--show-all",
       "--time",     "--symfs",    "--source-map",     "--no-source",  "--version",
       "--repeat",   "--detailed", "--interval-print", "--last",       "--older-than",
       "--max-size", "--keep"});
  return std::ranges::find_first_of(option.names, names) != option.names.end();
}

std::string every_option(const Options& options) {
  std::string text;
  for (const Options::Section& section : options.sections()) {
    std::string entries;
    for (const Option& option : section.options) {
      if (!option.help.empty()) entries += entry(synopsis_of(option), option.help, label_width);
    }
    text += titled(section.title, entries);
  }
  return text;
}

std::string everyday_options(const Options& options) {
  std::string entries;
  std::string others;
  for (const Options::Section& section : options.sections()) {
    for (const Option& option : section.options) {
      if (option.help.empty()) continue;
      if (is_everyday(option)) {
        entries += entry(synopsis_of(option), option.help, label_width);
      } else {
        others += std::ranges::max(option.names, {}, &std::string::size) + " ";
      }
    }
  }
  const std::string text = titled("Options", entries);
  return others.empty() ? text
                        : text + titled("More, which --help-all explains", wrapped(" ", others, 1));
}

}  // namespace

std::string synopsis_of(const Option& option) {
  std::string names = fmt::format("{}", fmt::join(option.names, ", "));
  if (option.value == Option::Value::none) return names;
  if (option.value == Option::Value::attached) {
    return fmt::format("{}[={}]", names, option.value_name);
  }
  if (option.value == Option::Value::optional) {
    return fmt::format("{} [{}]", names, option.value_name);
  }
  return fmt::format("{} {}", names, option.value_name);
}

std::string help_text(std::string_view path, const Command& command, const Options& options,
                      HelpLength length) {
  const CommandHelp help = command.help();
  const std::string usage = fmt::format("{} [OPTIONS] {}", path, help.operands);
  std::string text = fmt::format("{}.\n\nUsage: {}\n", help.summary, trim(usage));

  std::string subcommands;
  for (const auto& subcommand : command.subcommands()) {
    subcommands += entry(subcommand->help().name, subcommand->help().summary, 12);
  }
  text += titled("Commands", subcommands);

  text += length == HelpLength::full ? every_option(options) : everyday_options(options);

  std::string examples;
  for (const Example& example : help.examples) {
    examples += entry(example.command_line, example.purpose, 44);
  }
  return text + titled("Examples", examples);
}

}  // namespace hotline::commands

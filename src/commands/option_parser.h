#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "commands/options.h"

namespace hotline::commands {

// Reads a command line by perf's rules, which no option library shares: a word after an option
// with an optional value is that value, and short options bundle with or without one. Long names
// are never abbreviated, so that adding an option cannot change what a script means.
class OptionParser {
 public:
  OptionParser(std::span<const Options::Section> sections, std::span<const std::string> refused,
               std::span<const std::string> arguments)
      : sections_(sections), refused_(refused), unread_(arguments) {}

  std::vector<std::string> parse(bool stop_at_operand);

 private:
  const std::string& take_argument();
  void read_long(std::string_view argument);
  void read_shorts(std::string_view letters);
  void apply(const Option& option, std::string_view name, std::optional<std::string_view> value);
  const Option& find(std::string_view name) const;
  [[noreturn]] void reject(std::string_view name) const;

  std::span<const Options::Section> sections_;
  std::span<const std::string> refused_;
  std::span<const std::string> unread_;
};

}  // namespace hotline::commands

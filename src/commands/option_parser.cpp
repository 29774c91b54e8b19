#include "commands/option_parser.h"

#include <algorithm>

#include <fmt/format.h>

namespace hotline::commands {

std::vector<std::string> OptionParser::parse(bool stop_at_operand) {
  std::vector<std::string> operands;
  while (!unread_.empty()) {
    const std::string& argument = take_argument();
    if (argument == "--") break;
    if (argument.starts_with("--")) {
      read_long(argument);
    } else if (argument.starts_with('-') && argument.size() > 1) {
      read_shorts(std::string_view(argument).substr(1));
    } else {
      operands.push_back(argument);
      if (stop_at_operand) break;
    }
  }
  operands.insert(operands.end(), unread_.begin(), unread_.end());
  return operands;
}

const std::string& OptionParser::take_argument() {
  const std::string& argument = unread_.front();
  unread_ = unread_.subspan(1);
  return argument;
}

void OptionParser::read_long(std::string_view argument) {
  const size_t equals = argument.find('=');
  const std::string_view name = argument.substr(0, equals);
  const Option& option = find(name);
  if (equals == std::string_view::npos) {
    apply(option, name, std::nullopt);
  } else if (option.value == Option::Value::none) {
    throw UsageError(fmt::format("{} takes no value", name));
  } else {
    apply(option, name, argument.substr(equals + 1));
  }
}

void OptionParser::read_shorts(std::string_view letters) {
  while (!letters.empty()) {
    const std::string name{'-', letters.front()};
    const Option& option = find(name);
    letters.remove_prefix(1);
    if (option.value != Option::Value::none && !letters.empty()) {
      apply(option, name, letters);
      return;
    }
    apply(option, name, std::nullopt);
  }
}

void OptionParser::apply(const Option& option, std::string_view name,
                         std::optional<std::string_view> value) {
  if (!value && option.value == Option::Value::required) {
    if (unread_.empty()) throw UsageError(fmt::format("{} needs {}", name, option.value_name));
    value = take_argument();
  } else if (!value && option.value == Option::Value::optional) {
    if (!unread_.empty() && !unread_.front().starts_with('-')) value = take_argument();
  }
  try {
    option.apply(value);
  } catch (const Error& error) {
    throw UsageError(fmt::format("{}: {}", name, error.what()), error.remedy());
  }
}

const Option& OptionParser::find(std::string_view name) const {
  for (const Options::Section& section : sections_) {
    for (const Option& option : section.options) {
      if (std::ranges::find(option.names, name) != option.names.end()) return option;
    }
  }
  reject(name);
}

void OptionParser::reject(std::string_view name) const {
  const auto is_refused = [&](const std::string& refused) {
    return refused == name || (name.starts_with("--no-") && refused.substr(1) == name.substr(4));
  };
  if (std::ranges::any_of(refused_, is_refused)) {
    throw UsageError(fmt::format("this command does not have perf's option {}", name),
                     "leave it out, or use perf for this: it reads the same files");
  }
  std::vector<std::string> known;
  for (const Options::Section& section : sections_) {
    for (const Option& option : section.options) {
      known.insert(known.end(), option.names.begin(), option.names.end());
    }
  }
  const std::vector<std::string> nearest = nearest_names(name, known, 1);
  const bool suggest = name.starts_with("--") && !nearest.empty();
  throw UsageError(fmt::format("unknown option {}", name),
                   suggest ? fmt::format("did you mean {}?", nearest.front()) : "");
}

}  // namespace hotline::commands

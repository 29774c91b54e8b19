#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/string_tools.h"

namespace hotline::commands {

// For options that do not go together. Throws UsageError.
inline void refuse_if(bool is_wrong, const char* cause, const char* remedy) {
  if (is_wrong) throw UsageError(cause, remedy);
}

struct Option {
  enum class Value { none, required, optional, attached };

  std::vector<std::string> names;  // "-F", "--freq"
  Value value = Value::none;
  std::string value_name;
  std::string help;  // Empty for one that help does not list.
  std::function<void(std::optional<std::string_view>)> apply;
};

// A command's options, as data that both the parser and the help are made from. `names` is a
// comma-separated list such as "-F,--freq"; the targets must outlive parse().
class Options {
 public:
  using Handler = std::function<void(std::string_view)>;

  // Starts a titled section of the help.
  void section(std::string title);

  // --no-NAME clears it again, as in perf. (For a name that starts with no-, --NAME does.)
  void flag(std::string_view names, bool& target, std::string help);
  void flag(std::string_view names, std::optional<bool>& target, std::string help);
  void action(std::string_view names, std::function<void()> handler, std::string help);

  // A handler that throws Error gets the option's name put before its cause.
  void value(std::string_view names, std::string value_name, Handler handler, std::string help);
  void text(std::string_view names, std::string value_name, std::string& target, std::string help);
  // Comma-separated, and may be repeated.
  void list(std::string_view names, std::string value_name, std::vector<std::string>& target,
            std::string help);

  template <typename Number>
  void number(std::string_view names, std::string value_name, Number& target, std::string help) {
    const auto store = [&target](std::string_view text) { target = to_number<Number>(text); };
    value(names, std::move(value_name), store, std::move(help));
  }
  template <typename Number>
  void number(std::string_view names, std::string value_name, std::optional<Number>& target,
              std::string help) {
    const auto store = [&target](std::string_view text) { target = to_number<Number>(text); };
    value(names, std::move(value_name), store, std::move(help));
  }

  // As in perf, the next word is its value unless that starts with a dash.
  void optional_value(std::string_view names, std::string value_name,
                      std::function<void(std::optional<std::string_view>)> handler,
                      std::string help);

  // Has a value only if that is in the same word: -z3, --user-regs=ip.
  void attached_value(std::string_view names, std::string value_name,
                      std::function<void(std::optional<std::string_view>)> handler,
                      std::string help);

  // Options of the matching perf command that hotline lacks, so that they are refused as such.
  void refuse(std::string_view names);

  // Options end at the first operand, which starts a command to run.
  void operands_are_a_command() { stop_at_operand_ = true; }

  // Applies the options in order, and returns the operands. Throws UsageError.
  std::vector<std::string> parse(std::span<const std::string> arguments) const;

  struct Section {
    std::string title;
    std::vector<Option> options;
  };
  const std::vector<Section>& sections() const { return sections_; }

 private:
  template <typename Number>
  static Number to_number(std::string_view text) {
    const std::optional<Number> number = parse_number<Number>(text);
    if (!number || !(*number >= Number{0})) reject_number(text, std::is_integral_v<Number>);
    return *number;
  }
  [[noreturn]] static void reject_number(std::string_view text, bool whole);
  void add_flag(std::string_view names, const std::function<void(bool)>& store, std::string help);

  std::vector<Section> sections_{Section{"Options", {}}};
  std::vector<std::string> refused_;
  bool stop_at_operand_ = false;
};

}  // namespace hotline::commands

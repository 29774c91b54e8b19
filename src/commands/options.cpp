#include "commands/options.h"

#include <fmt/format.h>

#include "commands/option_parser.h"

namespace hotline::commands {
namespace {

std::vector<std::string> names_in(std::string_view list) {
  const std::vector<std::string_view> names = split(list, ',');
  return {names.begin(), names.end()};
}

std::string opposite_of(std::string_view long_name) {
  if (long_name.starts_with("--no-")) return fmt::format("--{}", long_name.substr(5));
  return fmt::format("--no-{}", long_name.substr(2));
}

}  // namespace

void Options::section(std::string title) { sections_.push_back({std::move(title), {}}); }

void Options::action(std::string_view names, std::function<void()> handler, std::string help) {
  sections_.back().options.push_back(
      {.names = names_in(names),
       .help = std::move(help),
       .apply = [handler = std::move(handler)](auto /*value*/) { handler(); }});
}

void Options::add_flag(std::string_view names, const std::function<void(bool)>& store,
                       std::string help) {
  action(names, [store] { store(true); }, std::move(help));
  for (const std::string_view name : split(names, ',')) {
    if (name.starts_with("--")) action(opposite_of(name), [store] { store(false); }, "");
  }
}

void Options::flag(std::string_view names, bool& target, std::string help) {
  add_flag(names, [&target](bool on) { target = on; }, std::move(help));
}

void Options::flag(std::string_view names, std::optional<bool>& target, std::string help) {
  add_flag(names, [&target](bool on) { target = on; }, std::move(help));
}

void Options::value(std::string_view names, std::string value_name, Handler handler,
                    std::string help) {
  sections_.back().options.push_back(
      {names_in(names), Option::Value::required, std::move(value_name), std::move(help),
       [handler = std::move(handler)](std::optional<std::string_view> text) { handler(*text); }});
}

void Options::text(std::string_view names, std::string value_name, std::string& target,
                   std::string help) {
  const auto store = [&target](std::string_view text) { target = text; };
  value(names, std::move(value_name), store, std::move(help));
}

void Options::list(std::string_view names, std::string value_name, std::vector<std::string>& target,
                   std::string help) {
  const auto store = [&target](std::string_view text) {
    for (const std::string_view item : split(text, ',')) target.emplace_back(item);
  };
  value(names, std::move(value_name), store, std::move(help));
}

void Options::optional_value(std::string_view names, std::string value_name,
                             std::function<void(std::optional<std::string_view>)> handler,
                             std::string help) {
  sections_.back().options.push_back({names_in(names), Option::Value::optional,
                                      std::move(value_name), std::move(help), std::move(handler)});
}

void Options::attached_value(std::string_view names, std::string value_name,
                             std::function<void(std::optional<std::string_view>)> handler,
                             std::string help) {
  sections_.back().options.push_back({names_in(names), Option::Value::attached,
                                      std::move(value_name), std::move(help), std::move(handler)});
}

void Options::refuse(std::string_view names) {
  for (const std::string_view name : split(names, ',')) refused_.emplace_back(name);
}

std::vector<std::string> Options::parse(std::span<const std::string> arguments) const {
  return OptionParser(sections_, refused_, arguments).parse(stop_at_operand_);
}

void Options::reject_number(std::string_view text, bool whole) {
  throw Error(fmt::format("'{}' is not a usable number", text),
              whole ? "give a whole number, 0 or more" : "give a number such as 2 or 0.5");
}

}  // namespace hotline::commands

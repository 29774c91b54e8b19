#include "binary/jit/v8_names.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/string_tools.h"

namespace hotline::binary {
namespace {

bool take_v8_prefix(std::string_view& text, std::span<const std::string_view> prefixes) {
  const auto prefix =
      std::ranges::find_if(prefixes, [&](std::string_view one) { return text.starts_with(one); });
  if (prefix != prefixes.end()) text.remove_prefix(prefix->size());
  return prefix != prefixes.end();
}

std::optional<u32> take_last_number(std::string_view& text) {
  const size_t colon = text.rfind(':');
  if (colon == text.npos) return std::nullopt;
  const std::optional<u32> number = parse_number<u32>(text.substr(colon + 1));
  if (number) text = text.substr(0, colon);
  return number;
}

// Both the name and the script may hold spaces.
size_t space_before_script(std::string_view text) {
  const size_t before_path = std::min(text.find(" /"), text.find(" file:///"));
  return before_path != text.npos ? before_path : text.rfind(' ');
}

}  // namespace

std::optional<ScriptFunction> parse_v8_name(std::string_view announced) {
  constexpr auto kinds = std::to_array<std::string_view>(
      {"JS:", "Function:", "LazyCompile:", "InterpretedFunction:", "Script:", "Eval:"});
  // Interpreted, baseline, Maglev and TurboFan. An `o` is for code that is entered within a loop,
  // and a quote for code that serves one closure.
  constexpr auto tiers =
      std::to_array<std::string_view>({"~", "^", "+'", "*'", "+", "*", "o+'", "o*'", "o+", "o*"});
  const bool is_script = announced.starts_with("Script:") || announced.starts_with("Eval:");
  if (!take_v8_prefix(announced, kinds)) return std::nullopt;
  take_v8_prefix(announced, tiers);
  std::optional<u32> column = take_last_number(announced);
  std::optional<u32> line = take_last_number(announced);
  if (!line) line = std::exchange(column, 0);
  const size_t space = space_before_script(announced);
  if (!line || space == announced.npos) return std::nullopt;
  std::string_view name = announced.substr(0, space);
  if (name.empty())
    name = is_script || (*line == 1 && *column == 1) ? "(top level)" : "(anonymous)";
  const std::string_view script = announced.substr(space + 1);
  return ScriptFunction{std::string(name), path_of_script(script), std::string(script), *line,
                        *column};
}

std::string path_of_script(std::string_view script) {
  if (!script.starts_with("file:///")) return std::string(script);
  script = script.substr(0, script.find_first_of("?#")).substr(std::size("file://") - 1);
  std::string path;
  for (size_t at = 0; at < script.size(); ++at) {
    const bool is_escape = script[at] == '%' && at + 2 < script.size();
    const std::optional<u64> byte = is_escape ? parse_hex(script.substr(at + 1, 2)) : std::nullopt;
    path += byte ? static_cast<char>(*byte) : script[at];
    if (byte) at += 2;
  }
  return path;
}

}  // namespace hotline::binary

#include "text/styled_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace hotline::text {
namespace {

// Empty for normal text.
std::string escape_code_of(const Style& look) {
  std::vector<std::string> codes;
  if (look.bold) codes.emplace_back("1");
  if (look.dim) codes.emplace_back("2");
  if (look.foreground != Colour::standard) {
    const int number = static_cast<int>(look.foreground);
    codes.push_back(look.foreground <= Colour::white ? std::to_string(30 + number)
                                                     : fmt::format("38;5;{}", number));
  }
  return codes.empty() ? "" : fmt::format("\x1b[{}m", fmt::join(codes, ";"));
}

}  // namespace

void trim_end(StyledLine& line) {
  for (; !line.empty(); line.pop_back()) {
    std::string& last = line.back().text;
    last.erase(last.find_last_not_of(' ') + 1);
    if (!last.empty()) return;
  }
}

std::string terminal_text(const StyledLine& line, bool colour) {
  std::string text;
  for (const Span& span : line) {
    const std::string code = colour ? escape_code_of(span.style) : "";
    text += code.empty() ? span.text : code + span.text + "\x1b[0m";
  }
  return text + '\n';
}

std::string coloured_by_heat(std::string_view text, double percent) {
  if (percent < warm_percent) return std::string(text);
  return escape_code_of(style::heat(percent)).append(text).append("\x1b[m");
}

}  // namespace hotline::text

#include "text/folded_name.h"

#include <algorithm>

#include "base/printable.h"

namespace hotline::text {
namespace {

constexpr std::string_view ellipsis = "…";

// The length of an operator's name or an arrow at the start of `rest`, whose < and > are not
// brackets. Zero if there is none.
size_t operator_length(std::string_view rest) {
  if (rest.starts_with("->")) return 2;
  constexpr std::string_view word = "operator";
  if (!rest.starts_with(word)) return 0;
  for (const std::string_view sign :
       {"<=>", "<<=", ">>=", "<<", ">>", "<=", ">=", "->", "<", ">"}) {
    if (rest.substr(word.size()).starts_with(sign)) return word.size() + sign.size();
  }
  return 0;
}

// Replaces whatever is inside more than `kept` pairs of brackets.
std::string fold_brackets(std::string_view name, size_t kept) {
  std::string folded;
  size_t depth = 0;
  while (!name.empty()) {
    const size_t length = std::max<size_t>(operator_length(name), 1);
    const char first = name.front();
    if ((first == '>' || first == ')') && depth > 0) --depth;
    if (depth <= kept) {
      folded += name.substr(0, length);
    } else if (!folded.ends_with(ellipsis)) {
      folded += ellipsis;
    }
    if (first == '<' || first == '(') ++depth;
    name.remove_prefix(length);
  }
  return folded;
}

std::string without_outer_scopes(std::string_view name, size_t width) {
  std::string_view rest = name;
  std::string_view marker;
  while (display_width(marker) + display_width(rest) > width) {
    const size_t scope_end = rest.find("::", 1);
    if (scope_end == std::string_view::npos) break;
    rest.remove_prefix(scope_end);
    marker = ellipsis;
  }
  return std::string(marker) + std::string(rest);
}

}  // namespace

std::string folded_name(std::string_view name, size_t width) {
  if (width == 0) return {};
  std::string whole = printable(name);
  const auto fits = [width](std::string_view text) {
    return clip_to_width(text, width).size() == text.size();
  };
  if (fits(whole)) return whole;
  std::string folded;
  for (const size_t kept : {3, 2, 1, 0}) {
    folded = fold_brackets(whole, kept);
    if (fits(folded)) return folded;
  }
  // Only a name's end can be shown, so a huge one need not be measured scope by scope.
  if (const size_t far = folded.rfind("::", folded.size() - std::min(folded.size(), 4 * width));
      far != std::string::npos && far > 0) {
    folded.replace(0, far, ellipsis);
  }
  folded = without_outer_scopes(folded, width);
  if (fits(folded)) return folded;
  return std::string(clip_to_width(folded, width - 1)) + std::string(ellipsis);
}

}  // namespace hotline::text

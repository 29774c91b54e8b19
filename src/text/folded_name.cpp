#include "text/folded_name.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/printable.h"
#include "base/string_tools.h"

namespace hotline::text {
namespace {

constexpr std::string_view ellipsis = "…";

bool fits_in(std::string_view text, size_t width) {
  return clip_to_width(text, width).size() == text.size();
}

// The length of what starts `rest` and only looks as if it had brackets to fold: an operator's
// name, an arrow, a remark. Zero if there is none.
size_t unfoldable_length(std::string_view rest) {
  for (const std::string_view piece : {"->", " (inlined)"}) {
    if (rest.starts_with(piece)) return piece.size();
  }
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
    const size_t length = std::max<size_t>(unfoldable_length(name), 1);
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

// Go's scopes are the folders of a package. A JIT's names, with spaces and slashes, end in a file.
std::string without_outer_scopes(std::string_view name, size_t width) {
  const std::string_view separator =
      name.find_first_of(": ") == std::string_view::npos ? "/" : "::";
  std::string_view rest = name;
  for (size_t scope_end = 0; (scope_end = rest.find(separator, 1)) != std::string_view::npos;) {
    rest.remove_prefix(scope_end);
    if (fits_in(rest, width - 1)) break;
  }
  return std::string(rest.size() < name.size() ? ellipsis : "") + std::string(rest);
}

// Where the parameters or remarks start that end a name, and tell it from others. Else its size.
size_t start_of_qualifiers(std::string_view name) {
  const size_t remarks = std::min({name.find(" [", 1), name.rfind(" (inlined)"), name.size()});
  const size_t close = name.substr(0, remarks).find_last_of(")>:");
  if (close == name.npos || name[close] != ')') return remarks;
  size_t depth = 0;
  for (size_t next = close; next > 0; --next) {
    if (name[next] == ')') ++depth;
    if (name[next] == '(' && --depth == 0) return next;
  }
  return remarks;
}

std::string fold_to_width(const std::string& whole, size_t width) {
  if (fits_in(whole, width)) return whole;
  std::string folded;
  for (const size_t kept : {3, 2, 1, 0}) {
    folded = fold_brackets(whole, kept);
    if (fits_in(folded, width)) return folded;
  }
  folded = without_outer_scopes(folded, width);
  if (fits_in(folded, width)) return folded;
  return std::string(clip_to_width(folded, width - 1)) + std::string(ellipsis);
}

}  // namespace

std::string folded_name(std::string_view name, size_t width) {
  if (width == 0) return {};
  std::string whole = printable(name);
  if (fits_in(whole, width)) return whole;
  const size_t start = start_of_qualifiers(whole);
  const std::string qualifiers = fold_brackets(whole.substr(start), 1);
  if (!fits_in(qualifiers, width / 2)) return fold_to_width(whole, width);
  return fold_to_width(whole.substr(0, start), width - display_width(qualifiers)) + qualifiers;
}

std::string readable_name(std::string_view name, std::string_view object) {
  const std::optional<u64> address = name.starts_with("0x0") ? parse_hex(name) : std::nullopt;
  return address ? fmt::format("{}+{:#x}", object, *address) : std::string(name);
}

}  // namespace hotline::text

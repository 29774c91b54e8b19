#include "base/printable.h"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>
#include <utf8proc.h>

#include "base/bytes.h"

namespace hotline {
namespace {

struct Character {
  size_t bytes = 1;
  int columns = -1;  // Negative when it must not be printed.
};

bool is_plain(char byte) { return byte >= ' ' && byte <= '~'; }

// They make a terminal show text in another order than it has.
bool overrides_direction(i32 code) {
  return (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

// Output is UTF-8 whatever the user's locale, so that a report is the same everywhere. A container
// may have no locale at all.
Character first_character(std::string_view text) {
  if (is_plain(text.front())) return {1, 1};
  i32 code = 0;
  const ssize_t bytes = utf8proc_iterate(bytes_of(text).data(), std::ssize(text), &code);
  if (bytes <= 0 || overrides_direction(code)) return {};
  switch (utf8proc_category(code)) {
    case UTF8PROC_CATEGORY_CC:  // Controls, unassigned codes, and separators of lines.
    case UTF8PROC_CATEGORY_CN:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
      return {};
    case UTF8PROC_CATEGORY_MC:  // Terminals give a spacing mark a column.
      return {static_cast<size_t>(bytes), 1};
    default:
      return {static_cast<size_t>(bytes), utf8proc_charwidth(code)};
  }
}

}  // namespace

void append_printable(std::string& output, std::string_view text) {
  while (true) {
    const size_t plain = std::find_if_not(text.begin(), text.end(), is_plain) - text.begin();
    output.append(text, 0, plain);
    text.remove_prefix(plain);
    if (text.empty()) return;
    const Character character = first_character(text);
    if (character.columns >= 0) {
      output.append(text, 0, character.bytes);
      text.remove_prefix(character.bytes);
    } else {
      fmt::format_to(std::back_inserter(output), "\\x{:02x}", static_cast<u8>(text.front()));
      text.remove_prefix(1);
    }
  }
}

std::string printable(std::string_view text) {
  std::string output;
  append_printable(output, text);
  return output;
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    const Character character = first_character(text);
    width += std::max(character.columns, 0);
    text.remove_prefix(character.bytes);
  }
  return width;
}

std::string_view clip_to_width(std::string_view text, size_t columns) {
  size_t end = 0;
  for (size_t width = 0; end < text.size();) {
    const Character character = first_character(text.substr(end));
    width += std::max(character.columns, 0);
    if (width > columns) break;
    end += character.bytes;
  }
  return text.substr(0, end);
}

}  // namespace hotline

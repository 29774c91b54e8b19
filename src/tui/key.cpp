#include "tui/key.h"

#include <codecvt>
#include <locale>
#include <string_view>
#include <utility>

namespace hotline::tui {

std::string key_name(Key key) {
  constexpr std::pair<Key, std::string_view> names[] = {
      {key::tab, "Tab"},      {key::enter, "Enter"},         {key::escape, "Esc"},
      {key::space, "Space"},  {key::backspace, "Backspace"}, {key::up, "Up"},
      {key::down, "Down"},    {key::left, "Left"},           {key::right, "Right"},
      {key::page_up, "PgUp"}, {key::page_down, "PgDn"},      {key::home, "Home"},
      {key::end, "End"},      {key::back_tab, "Shift-Tab"},  {key::f1, "F1"},
      {key::click, "Click"},  {key::drag, "Drag"},
  };
  for (const auto& [named, name] : names) {
    if (named == key) return std::string(name);
  }
  if (key < key::space) return std::string("Ctrl-") + static_cast<char>('@' + key);
  return typed_text(key);
}

std::string typed_text(Key key) {
  if (key < key::space || key == key::backspace || key >= key::up) return {};
  return std::wstring_convert<std::codecvt_utf8<Key>, Key>("").to_bytes(key);
}

}  // namespace hotline::tui

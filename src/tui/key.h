#pragma once

#include <string>

namespace hotline::tui {

// The character that was typed, or one of the constants below.
using Key = char32_t;

namespace key {

constexpr Key control(char letter) { return static_cast<Key>(letter) & 0x1f; }

constexpr Key tab = '\t';
constexpr Key enter = '\n';
constexpr Key escape = 0x1b;
constexpr Key space = ' ';
constexpr Key backspace = 0x7f;

// Past the last Unicode character.
constexpr Key up = 0x110000;
constexpr Key down = up + 1;
constexpr Key left = up + 2;
constexpr Key right = up + 3;
constexpr Key page_up = up + 4;
constexpr Key page_down = up + 5;
constexpr Key home = up + 6;
constexpr Key end = up + 7;
constexpr Key back_tab = up + 8;
constexpr Key f1 = up + 9;
// The left button, pressed or moved. The wheel is taken for Up and Down.
constexpr Key click = up + 10;
constexpr Key drag = up + 11;

}  // namespace key

// As help shows it: "a", "Enter", "Ctrl-L".
std::string key_name(Key key);

// The UTF-8 text that the key types. Empty for one that types none.
std::string typed_text(Key key);

}  // namespace hotline::tui

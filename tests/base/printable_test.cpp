#include "base/printable.h"

#include <algorithm>

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace hotline::printable_test {

TEST(Printable, KeepsText) { EXPECT_EQ(printable("café 日本 <T>"), "café 日本 <T>"); }

TEST(Printable, SpellsOutWhatATerminalWouldObey) {
  EXPECT_EQ(printable("a\x1b[2Jb\n\x7f"), R"(a\x1b[2Jb\x0a\x7f)");
  EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)");
  const std::string right_to_left{'\xe2', '\x80', '\xae'};
  EXPECT_EQ(printable(right_to_left), R"(\xe2\x80\xae)");
  EXPECT_EQ(printable(std::string(1, '\0')), R"(\x00)");
}

TEST(Printable, SpellsOutInvalidBytes) {
  EXPECT_EQ(printable("caf\xe9!"), R"(caf\xe9!)");
  EXPECT_EQ(printable("\xe6\x97"), R"(\xe6\x97)");
  EXPECT_EQ(printable("\xed\xa0\x80"), R"(\xed\xa0\x80)");
}

TEST(Printable, LeavesNoControlCharacterAndIsStable) {
  EXPECT_TRUE(rc::check([](const std::string& text) {
    const std::string shown = printable(text);
    RC_ASSERT(std::ranges::none_of(shown, [](u8 byte) { return byte < ' ' || byte == 0x7f; }));
    RC_ASSERT(printable(shown) == shown);
  }));
}

TEST(Printable, CountsColumnsNotBytes) {
  EXPECT_EQ(display_width("é日本"), 5U);
  EXPECT_EQ(clip_to_width("é日本", 4), "é日");
  EXPECT_EQ(clip_to_width("é日本", 0), "");
}

}  // namespace hotline::printable_test

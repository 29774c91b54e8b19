#include "tui/canvas.h"

#include <gmock/gmock.h>

#include "support/screen.h"
#include "tui/list_cursor.h"

namespace hotline::tui::canvas_test {

using test::text_of;
using testing::ElementsAre;
using testing::FieldsAre;

TEST(Canvas, ClipsToItsPart) {
  Grid grid(8, 2);
  const Canvas part = Canvas(grid).part(2, 1, 4, 5);
  EXPECT_EQ(part.put(-1, 0, "abcdefgh"), 7);
  part.put(0, 1, "below");
  part.put(0, -1, "above");
  EXPECT_EQ(text_of(grid), "\n  bcde\n");
}

TEST(Canvas, NeverHoldsAControlCharacter) {
  Grid grid(20, 1);
  Canvas(grid).put(0, 0, "a\x1b[2J\n\xff");
  EXPECT_EQ(text_of(grid), "a\\x1b[2J\\x0a\\xff\n");
}

TEST(Canvas, ShowsAWideCharacterWholeOrNotAtAll) {
  Grid grid(5, 3);
  const Canvas canvas(grid);
  canvas.put(0, 0, "日本語");
  canvas.put(-1, 1, "日本e\u0301");
  canvas.put(0, 2, "日本");
  canvas.put(1, 2, "xy");
  EXPECT_EQ(text_of(grid), "日本\n 本e\u0301\n xy\n");
}

TEST(Canvas, TextIsElidedAndWrapped) {
  EXPECT_EQ(elide("abcdef", 6), "abcdef");
  EXPECT_EQ(elide("abcdef", 4), "abc…");
  EXPECT_THAT(wrap("one two three unbreakable", 7),
              ElementsAre("one two", "three", "unbreak", "able"));
  EXPECT_THAT(wrap("日本", -3), ElementsAre("日", "本"));
}

TEST(Canvas, DrawingsHaveAsciiStandIns) {
  EXPECT_EQ(ascii_stand_in("→"), '>');
  EXPECT_EQ(ascii_stand_in("┌"), '+');
  EXPECT_EQ(ascii_stand_in("é"), '?');
}

TEST(ListCursor, ScrollsAsLittleAsItMust) {
  Grid ten_lines(1, 10);
  ListCursor cursor;
  cursor.resize(100);
  cursor.move(-1);
  EXPECT_THAT(cursor.window(Canvas(ten_lines)), FieldsAre(0, 10));
  cursor.move(10);
  EXPECT_THAT(cursor.window(Canvas(ten_lines)), FieldsAre(1, 11));
  cursor.move_pages(1);
  EXPECT_THAT(cursor.window(Canvas(ten_lines)), FieldsAre(11, 21));
  cursor.centre(50);
  EXPECT_THAT(cursor.window(Canvas(ten_lines)), FieldsAre(45, 55));
  cursor.resize(3);
  EXPECT_EQ(cursor.index(), 2);
  EXPECT_THAT(cursor.window(Canvas(ten_lines)), FieldsAre(0, 3));
  EXPECT_THAT(cursor.window(Canvas(ten_lines).below(10)), FieldsAre(0, 0));
}

}  // namespace hotline::tui::canvas_test

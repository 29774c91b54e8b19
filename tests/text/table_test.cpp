#include "text/table.h"

#include <gtest/gtest.h>

namespace hotline::text::table_test {

TEST(Table, LinesUpWideCharactersAndLeavesTheLastColumnRagged) {
  Table table({{.align = Align::right}, {.before = 1}, {.before = 1}});
  const std::vector<Table::Row> rows{{{{"5%"}}, {{"日本"}}, {{"a"}}}, {{{"100%"}}, {}, {{"long"}}}};
  for (const Table::Row& row : rows) table.widen_for(row);
  EXPECT_EQ(terminal_text(table.lay_out(rows[0]), false), "  5% 日本 a\n");
  EXPECT_EQ(terminal_text(table.lay_out(rows[1]), false), "100%      long\n");
}

TEST(StyledText, HasEscapeCodesOnlyInColour) {
  const StyledLine line{{"a"}, {"b", style::alarm}, {"c", style::cool}};
  EXPECT_EQ(terminal_text(line, true), "a\x1b[1;31mb\x1b[0m\x1b[38;5;33mc\x1b[0m\n");
  EXPECT_EQ(terminal_text(line, false), "abc\n");
}

}  // namespace hotline::text::table_test

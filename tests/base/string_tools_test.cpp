#include "base/string_tools.h"

#include <gmock/gmock.h>

namespace hotline::string_tools_test {

using testing::ElementsAre;

TEST(StringTools, TakesLinesWithEitherEnding) {
  std::string_view text = "one\r\n\ntwo";
  EXPECT_EQ(take_line(text), "one");
  EXPECT_EQ(take_line(text), "");
  EXPECT_EQ(take_line(text), "two");
  EXPECT_TRUE(text.empty());
}

TEST(StringTools, TakesWords) {
  std::string_view text = " ffff\tT  a name";
  EXPECT_EQ(take_word(text), "ffff");
  EXPECT_EQ(take_word(text), "T");
  EXPECT_EQ(text, "a name");
}

TEST(StringTools, ParsesOnlyWholeNumbers) {
  EXPECT_EQ(parse_hex("0XaB"), 0xabU);
  EXPECT_FALSE(parse_hex("12g"));
  EXPECT_FALSE(parse_number<u32>("-1"));
  EXPECT_FALSE(parse_number<u8>("256"));
  EXPECT_EQ(parse_number<double>("0.5"), 0.5);
}

TEST(StringTools, ParsesCpuLists) {
  EXPECT_THAT(*parse_cpu_list("8,0-2,1\n"), ElementsAre(0, 1, 2, 8));
  EXPECT_FALSE(parse_cpu_list("3-1"));
  EXPECT_FALSE(parse_cpu_list("0-4000000000"));
}

TEST(StringTools, SuggestsNearNamesOnly) {
  const std::vector<std::string> names{"cycles", "bus-cycles", "instructions"};
  EXPECT_THAT(nearest_names("cylces", names), ElementsAre("cycles"));
  EXPECT_THAT(nearest_names("cycle", names), ElementsAre("cycles", "bus-cycles"));
  EXPECT_THAT(nearest_names("xyzzy", names), ElementsAre());
}

}  // namespace hotline::string_tools_test

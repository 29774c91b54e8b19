#include "diff/two_builds.h"
#include "support/terminal.h"

namespace hotline::test::diff {

TEST(DiffBrowser, GoesFromAFunctionToItsLinesToEitherBuildsCode) {
  const TwoBuilds builds;
  const Terminal terminal(builds.command());
  ASSERT_TRUE(terminal.shows("700.0 ms +200.0 ms +-500.0 ms .* parse"));
  terminal.press({"Enter"});
  ASSERT_TRUE(terminal.shows("-500.0 ms .* fast.c:6 +parse +\\(was slow.c:4\\)"));
  EXPECT_EQ(terminal.line_with("render"), "");
  terminal.press({"o"});
  ASSERT_TRUE(terminal.shows("700 samples"));
  terminal.press({"q", "a"});
  ASSERT_TRUE(terminal.shows("200 samples"));
  terminal.press({"q", "q", "Down", "o"});
  ASSERT_TRUE(terminal.shows("the old recording has no samples"));
  terminal.press({"q"});
  EXPECT_TRUE(terminal.shows("\\[exit 0\\]"));
}

TEST(DiffBrowser, HidesNoiseRanksFiltersAndFitsASmallScreen) {
  const TwoBuilds builds;
  const Terminal terminal(builds.command(), {.columns = 80, .rows = 24});
  ASSERT_TRUE(terminal.shows("\\+8.0 ms~ .* render"));
  terminal.press({"n"});
  ASSERT_TRUE(terminal.stops_showing(" render"));
  terminal.press({"%"});
  ASSERT_TRUE(terminal.shows("\\+21.07 +render"));
  terminal.press({"n", "c"});
  ASSERT_TRUE(terminal.shows("-400.0 ms .* main"));
  terminal.press({"/", "c", "a", "c", "Enter"});
  ASSERT_TRUE(terminal.stops_showing(" main"));
  terminal.resize(7, 3);
  terminal.resize(80, 24);
  EXPECT_TRUE(terminal.shows("new .* cache"));
}

}  // namespace hotline::test::diff

// The keys that concern source, in a real terminal.

#include <gmock/gmock.h>

#include "annotate/annotation_screen.h"
#include "annotate/fixtures.h"
#include "support/programs.h"

namespace hotline::test::annotate::source_view_test {

Arguments settle_in(const TempDir& folder) {
  return {"-i", ledger_recording(folder, build_program("ledger.cpp")), "settle"};
}

TEST(AnnotateSourceKeys, TheFirstScreenHasTheUsersLinesAndTheirCost) {
  const TempDir folder;
  const AnnotationScreen screen(folder, settle_in(folder), 80, 24);
  ASSERT_TRUE(screen.shows("│ +return larger / \\(amount \\| 3\\); +line:100.00%"));
  ASSERT_TRUE(screen.selects("idivq"));
  ASSERT_TRUE(screen.shows("share_of ledger.cpp:17 ‹ ledger::settle ledger.cpp:25"));

  ASSERT_TRUE(screen.after("k").shows("│ +17 +return larger"));
  ASSERT_TRUE(screen.after("i").shows("Inlined into +ledger::settle"));
  screen.press({"q"});
  screen.resize(140, 24);
  ASSERT_TRUE(screen.after("l").shows("│ +/.*/tests/programs/ledger.cpp:17 +return"));
  ASSERT_TRUE(screen.after("s").stops_showing("return larger"));
  ASSERT_TRUE(screen.selects("idivq"));
}

TEST(AnnotateSourceKeys, DescendIntoInlinedCodeAndCallees) {
  const TempDir folder;
  const AnnotationScreen screen(folder, settle_in(folder));
  ASSERT_TRUE(screen.after("v").selects(" 60.00   0.00 │ +25 ▸ +balance \\+= share_of"));
  ASSERT_TRUE(screen.shows("│ +20 .*long settle\\("));
  ASSERT_TRUE(screen.shows("│ +23 +// Most amounts are odd."));

  ASSERT_TRUE(screen.after("Enter").selects(" 60.00  60.00 │ +17 +return larger"));
  ASSERT_TRUE(screen.shows("share_of +ledger.cpp, inlined at ledger.cpp:25"));
  ASSERT_TRUE(screen.after("Enter").selects("idivq"));
  ASSERT_TRUE(screen.after("Left").selects("17 +return larger"));
  ASSERT_TRUE(screen.after("Left").selects("25 ▸"));

  ASSERT_TRUE(screen.after("Tab").selects(" 40.00   0.00 │ +27 ▸ +audit\\(amount\\)"));
  ASSERT_TRUE(screen.after("Enter").selects("100.00 100.00 │ +13 .*void audit"));
  ASSERT_TRUE(screen.after("q").selects("27 ▸"));
  ASSERT_TRUE(screen.after("v").selects("callq +ledger::audit"));
}

TEST(AnnotateSourceKeys, SideBySidePanesFollowEachOther) {
  const TempDir folder;
  const AnnotationScreen screen(folder, settle_in(folder), 170, 50);
  ASSERT_TRUE(screen.shows("inlined at ledger.cpp:25 .*┃Percent"));
  screen.type("/callq\n");
  ASSERT_TRUE(screen.shows("Self │ ledger::settle +ledger.cpp +┃"));
  ASSERT_TRUE(screen.shows("█ +→ callq"));

  screen.press({"v", "H"});
  ASSERT_TRUE(screen.selects("25 ▸"));
  ASSERT_TRUE(screen.shows("100.00▴█ +idivq"));
  ASSERT_TRUE(screen.after("V").stops_showing("┃"));
  ASSERT_TRUE(screen.after("v").selects("idivq"));
}

}  // namespace hotline::test::annotate::source_view_test

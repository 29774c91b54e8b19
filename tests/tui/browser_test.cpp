#include "tui/browser/browser.h"

#include <random>

#include <gmock/gmock.h>

#include "support/known_profile.h"
#include "support/screen.h"

namespace hotline::tui::browser_test {

using analysis::Field;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class BrowserView : public testing::Test, public test::Screen {
 protected:
  void open(test::KnownProfileOptions options = {}, analysis::HotSpotQuery query = {}) {
    snapshot = test::KnownProfile(options).snapshot();
    if (options.stacks) query.calls.emplace();
    query.children = options.stacks;
    query.attribution.as_sampled = true;
    application.publish(snapshot);
    application.open<Browser>(
        BrowserSetup{.query = query,
                     .columns = {Field::children, Field::overhead},
                     .event_sets = analysis::event_sets(*snapshot->run, true),
                     .annotate = [this](const Selection& selection) { annotated = selection; }});
    text();
  }

  // A refresh in which counts of so many samples weigh `factor` times as much.
  void refresh(double samples = 0, double factor = 1) {
    auto later = std::make_shared<profile::Snapshot>(*snapshot);
    for (profile::Count& count : later->counts) {
      if (count.weight.samples == samples) count.weight.period *= factor;
    }
    application.publish<profile::Snapshot>(later);
    text();
  }

  profile::SharedSnapshot snapshot;
  std::optional<Selection> annotated;
};

TEST_F(BrowserView, TheCursorStaysOnItsRowWhileRanksChange) {
  open();
  press({key::down, key::down});
  EXPECT_THAT(selected_line(), ContainsRegex("9.00%.*copy_part"));
  refresh(9, 91.0 / 9);
  EXPECT_THAT(selected_line(), ContainsRegex("50.00%.*copy_part"));
  refresh(9, 0);
  EXPECT_THAT(selected_line(), ContainsRegex("0.00%.*copy_part"));
}

TEST_F(BrowserView, AnUntouchedCursorSettlesButNeverScrollsTheList) {
  rows = 6;
  open();
  refresh(9, 100);
  EXPECT_THAT(selected_line(), HasSubstr("copy_part"));
  refresh(9, 100);
  refresh();
  EXPECT_THAT(selected_line(), HasSubstr("copy_part"));
  refresh(9, 0);
  EXPECT_THAT(selected_line(), HasSubstr("heavy"));
}

TEST_F(BrowserView, OpensTheSelectedFunctionOrLine) {
  open();
  for (const Key key : {Key{'a'}, key::enter, key::right}) {
    annotated.reset();
    press({key});
    ASSERT_TRUE(annotated);
    EXPECT_EQ(annotated->function->symbol->linkage_name, "heavy");
    EXPECT_FALSE(annotated->address);
  }
  type("sla");
  EXPECT_EQ(annotated->address, annotated->function->symbol->start + 7);
  type("sf");
  press({key::end, 'a'});
  EXPECT_THAT(text(), HasSubstr("no function is known at this address in [unknown]"));
}

TEST_F(BrowserView, AsksWhichThreadWhenARowHasSeveral) {
  open();
  type("t");
  EXPECT_THAT(text(), ContainsRegex("40.00%  100:shop.*15.00%  101:worker one"));
  press({key::down, key::enter});
  EXPECT_THAT(text(), HasSubstr("Filter: thread 101  24.0% of the total"));
  press({'t', key::down, key::down, 't'});
  EXPECT_THAT(text(), HasSubstr("Filter: thread 101"));
}

TEST_F(BrowserView, AGroupOpensIntoItsFunctionsAndBack) {
  open({}, {.keys = {Field::comm}});
  press({key::down, key::enter});
  EXPECT_THAT(text(), ContainsRegex("command worker one.*15.00%.*heavy.*9.00%.*copy_part"));
  press({key::left});
  EXPECT_THAT(selected_line(), ContainsRegex("24.00%.*worker one$"));
}

TEST_F(BrowserView, ASearchThatIsGivenUpRestoresTheLastOne) {
  open();
  type("/light\n/he");
  EXPECT_THAT(text(), HasSubstr("heavy"));
  press({key::escape});
  EXPECT_THAT(text(), testing::AllOf(HasSubstr("Filter: /light"), Not(HasSubstr("heavy"))));
  type("/none\n");
  EXPECT_THAT(text(), HasSubstr("No row passes the filters."));
  type("/\n");
  EXPECT_THAT(text(), Not(HasSubstr("Filter")));
}

TEST_F(BrowserView, TreesStayOpenAcrossRefreshes) {
  open({.stacks = true});
  EXPECT_THAT(selected_line(), ContainsRegex("^ \\+ +69.00% +0.00%.*main"));
  type("+");
  refresh();
  EXPECT_THAT(text(),
              ContainsRegex("- +69.00%  main\n +- +40.00%  serve\n +heavy\n +\\+ +20.00%  light"));
  press({key::down, key::down, key::down, key::enter});
  EXPECT_EQ(annotated->function->symbol->linkage_name, "heavy");
  type("+");
  EXPECT_THAT(selected_line(), ContainsRegex("\\+ +40.00%  serve"));
  press({key::home, 'e', 'e'});
  EXPECT_THAT(text(), ContainsRegex("serve\n +heavy\n +- +20.00%  light\n +bump \\(inlined\\)"));
}

TEST_F(BrowserView, KeysThatOutrunTheScreenAllCount) {
  open({.stacks = true});
  application.press('+');
  application.press('+');
  EXPECT_THAT(selected_line(), ContainsRegex("^ \\+ +69.00%"));
}

TEST_F(BrowserView, LinesReplaceTheFunctionsThatStoodInForThem) {
  open({}, {.keys = {Field::srcfile}});
  EXPECT_THAT(selected_line(), ContainsRegex("87.00%.*known_profile.cpp$"));
  EXPECT_THAT(text(), Not(HasSubstr("working")));
}

TEST_F(BrowserView, EnterOnAFileListsOnlyItsSamples) {
  open({}, {.keys = {Field::srcfile}});
  press({key::enter});
  EXPECT_THAT(text(), HasSubstr("heavy"));
  EXPECT_THAT(text(), Not(HasSubstr("do_work")));
}

TEST_F(BrowserView, ALongNameFoldsToKeepItsOwnName) {
  columns = 80;
  open();
  EXPECT_THAT(text(), ContainsRegex("warehouse::Shelf<[^\n]*…[^\n]*>::restock\n"));
}

TEST_F(BrowserView, SurvivesRandomKeysAtAnySize) {
  open({.stacks = true, .page_faults = true});
  const std::u32string keys = U"a+eECH/stdkKUFLwh!onlpu 5\t\n\x1b" +
                              std::u32string{key::up, key::down, key::down, key::left, key::end};
  std::mt19937 random(1);
  for (int step = 0; step < 1500; ++step) {
    if (step % 20 == 0) {
      columns = static_cast<int>(random() % 100);
      rows = static_cast<int>(random() % 12);
      refresh(9, random() % 3);
    }
    press({keys[random() % keys.size()]});
  }
  columns = 100;
  rows = 24;
  for (int view = 0; view < 20; ++view) press({key::escape});
  EXPECT_THAT(text(), HasSubstr("q quit"));
}

}  // namespace hotline::tui::browser_test

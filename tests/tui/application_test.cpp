#include "tui/application.h"

#include <future>

#include <gmock/gmock.h>

#include "base/error.h"
#include "support/screen.h"
#include "tui/background.h"
#include "tui/menu.h"
#include "tui/pager.h"
#include "tui/prompt.h"

namespace hotline::tui::application_test {

using test::Screen;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// Shows the latest number.
class Counter : public View {
 public:
  explicit Counter(Application& application) : View(application, "counter") {
    bind({'x', key::tab}, "Fail loudly", [] { throw Error("it broke", "mend it"); }, "fail");
  }
  void update() override { seen.push_back(*application().latest<int>()); }
  void draw(const Canvas& canvas) override { canvas.put(0, 0, std::to_string(seen.back())); }

  std::vector<int> seen;
};

class Framework : public testing::Test, public Screen {
 protected:
  Framework() { publish(1); }
  void publish(int number) { application.publish(std::make_shared<const int>(number)); }

  Counter& counter = application.open<Counter>();
};

TEST_F(Framework, ACoveredViewGetsOnlyTheNewestDataOnceUncovered) {
  type("h");
  publish(2);
  EXPECT_THAT(text(), HasSubstr("x Tab  Fail loudly"));
  publish(3);
  type("q");
  EXPECT_THAT(text(), StartsWith("3\n"));
  EXPECT_THAT(counter.seen, ElementsAre(1, 3));
}

TEST_F(Framework, AnErrorReplacesTheHintsUntilTheNextKey) {
  EXPECT_THAT(text(), HasSubstr("x fail  h help"));
  type("x");
  EXPECT_THAT(text(), testing::EndsWith(" it broke; mend it\n"));
  type("y");
  EXPECT_THAT(text(), HasSubstr("x fail"));
}

TEST_F(Framework, TheGravestNoticeShowsAndAKeyListsAll) {
  notices->add(Severity::warning, "samples were lost");
  notices->add(Severity::note, "no kernel");
  notices->add(Severity::detail, "a fallback");
  EXPECT_THAT(text(), HasSubstr("samples were lost  ! 1 more"));
  type("!");
  EXPECT_THAT(text(), HasSubstr("note     no kernel"));
  EXPECT_THAT(text(), Not(HasSubstr("fallback")));
}

TEST_F(Framework, ANoticeIsNeverClippedInItsRemedy) {
  notices->add(
      Severity::note,
      "the cause is one that takes many words (some; more) to tell; do this, or else that");
  columns = 70;
  EXPECT_THAT(text(),
              testing::ContainsRegex("the cause is [^\n]*…; do this, or else that  ! more"));
  columns = 45;
  EXPECT_THAT(text(), testing::AllOf(HasSubstr("the cause is"), Not(HasSubstr("do this"))));
}

TEST_F(Framework, APromptEditsTextOverALiveView) {
  std::vector<std::string> accepted;
  const auto accept = [&](const std::string& line) { accepted.push_back(line); };
  application.open<Prompt>("Name", accept);
  press({'q', U'é', U'日', key::backspace, key::up});
  publish(2);
  EXPECT_THAT(text(), testing::AllOf(StartsWith("2\n"), HasSubstr("Name: qé\n")));
  press({key::enter});
  application.open<Prompt>("Name", accept);
  press({'a', key::escape});
  EXPECT_THAT(accepted, ElementsAre("qé"));
}

TEST_F(Framework, AMenuChoosesByCursorOrShortcut) {
  std::string chosen;
  const std::vector<MenuItem> items{{"One", [&] { chosen += '1'; }, 'o'},
                                    {"Two", [&] { chosen += '2'; }}};
  application.open<Menu>("Pick", items);
  press({key::down, key::enter});
  application.open<Menu>("Pick", items);
  type("o");
  EXPECT_EQ(chosen, "21");
}

TEST_F(Framework, APagerScrollsAndSearches) {
  std::string lines;
  for (int number = 0; number < 100; ++number) lines += "line\t" + std::to_string(number) + "\r\n";
  application.open<Pager>("Lines", lines);
  type("/7\nn");
  EXPECT_EQ(selected_line(), " line    17");
  press({key::end});
  EXPECT_THAT(text(), HasSubstr("lines 80-100 of 100"));
}

TEST_F(Framework, TheLatestJobWinsAndNoKeyWaitsForIt) {
  std::promise<void> release;
  std::vector<int> delivered;
  const auto deliver = [&](int number) { delivered.push_back(number); };
  const auto slow = [gate = release.get_future().share()] { return gate.wait(), 1; };
  Background work(application);
  Background abandoned(application);
  work.run(slow, deliver);
  work.run([] { return 2; }, deliver);
  work.run([] { return 3; }, deliver);
  abandoned.run(slow, deliver);
  abandoned.cancel();
  application.catch_up();
  EXPECT_TRUE(work.busy());
  EXPECT_THAT(delivered, ElementsAre());
  release.set_value();
  text();
  EXPECT_THAT(delivered, ElementsAre(1, 3));

  work.run([]() -> int { throw Error("no luck"); }, deliver);
  EXPECT_THAT(text(), HasSubstr("no luck"));
}

TEST_F(Framework, IsWorkingWhileAJobWaitsForCancelledOnes) {
  std::promise<void> release;
  const auto slow = [gate = release.get_future().share()] { return gate.wait(), 1; };
  int delivered = 0;
  Background work(application);
  for (int job = 0; job < 5; ++job) {
    work.cancel();
    work.run(slow, [&](int number) { delivered += number; });
  }
  EXPECT_TRUE(application.is_working());
  release.set_value();
  text();
  EXPECT_EQ(delivered, 1);
}

}  // namespace hotline::tui::application_test

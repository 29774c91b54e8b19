#include "session/live/live_loop.h"

#include <gmock/gmock.h>

#include "session/input.h"
#include "support/known_profile.h"

namespace hotline::session::live_loop_test {

using testing::ElementsAre;

// With no delay, each batch is a refresh.
struct Turns {
  explicit Turns(bool zeroing)
      : loop(0, zeroing,
             {.show = [this](const Refresh& refresh) { shown.push_back(refresh); },
              .decay = [this](double factor) { factors.push_back(factor); }}) {}

  void feed() { Input({.path = known.path()}, {}, std::make_shared<Notices>()).run({&loop}); }

  test::KnownProfile known;
  std::vector<Refresh> shown;
  std::vector<double> factors;
  LiveLoop loop;
};

TEST(LiveLoop, DecaysAfterEachRefreshButTheLast) {
  Turns turns(false);
  turns.loop.on_batch_end();
  turns.loop.set_zeroing(true);
  turns.loop.on_batch_end();
  turns.loop.end("why");
  EXPECT_THAT(turns.factors, ElementsAre(7.0 / 8, 0));
  ASSERT_EQ(turns.shown.size(), 3);
  EXPECT_FALSE(turns.shown[1].ending);
  EXPECT_EQ(turns.shown[2].ending, "why");
}

TEST(LiveLoop, AnEndJustAfterAClearingKeepsWhatWasShown) {
  for (const bool zeroing : {false, true}) {
    Turns turns(zeroing);
    turns.loop.set_delay(3600);
    turns.feed();
    turns.loop.set_delay(0);
    turns.loop.on_batch_end();
    turns.loop.end("");
    EXPECT_EQ(turns.shown.back().keeps_shown_counts, zeroing);
  }
}

}  // namespace hotline::session::live_loop_test

#include "base/notices.h"

#include <gtest/gtest.h>

namespace hotline::notices_test {

TEST(Notices, DropsRepeatsAndReplacesTopics) {
  Notices notices;
  notices.add(Severity::note, "once");
  notices.set("lost", Severity::warning, "1 lost");
  notices.add(Severity::note, "once");
  notices.set("lost", Severity::warning, "2 lost");
  ASSERT_EQ(notices.list().size(), 2U);
  EXPECT_EQ(notices.list().back().text, "2 lost");
}

TEST(Notices, KeepsDetailsForVerboseRuns) {
  Notices notices;
  notices.add(Severity::detail, "fell back");
  EXPECT_TRUE(notices.list().empty());
  EXPECT_EQ(notices.list(true).size(), 1U);
}

TEST(Notices, HasRoomForAWarningAfterAFloodOfLesserOnes) {
  Notices notices;
  for (int number = 0; number < 10'000; ++number)
    notices.add(Severity::note, std::to_string(number));
  notices.add(Severity::warning, "the disk is full");
  EXPECT_LT(notices.list().size(), 1000U);
  EXPECT_EQ(notices.list().back().text, "the disk is full");
}

}  // namespace hotline::notices_test

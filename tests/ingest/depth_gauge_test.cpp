#include "ingest/depth_gauge.h"

#include <gtest/gtest.h>

namespace hotline::ingest::depth_gauge_test {

using enum records::StackDepth;

class DepthGaugeTest : public testing::Test {
 protected:
  // One sample a millisecond. Of every 20, so many are deep, and so many of those are cut.
  records::StackDepth after(int milliseconds, int deep_ones, int cut_ones = 0) {
    for (int count = 0; count < milliseconds; ++count) {
      gauge_.add(time_ += 1'000'000, count % 20 < deep_ones, count % 20 < cut_ones);
    }
    return gauge_.depth();
  }

  DepthGauge gauge_;
  u64 time_ = 0;
};

TEST_F(DepthGaugeTest, NeedsASpellOfNearlyAllDeepStacks) {
  EXPECT_EQ(after(20, 20), mixed);
  EXPECT_EQ(after(100, 20), deep);
  EXPECT_EQ(after(200, 17), deep);
  EXPECT_EQ(after(100, 10), mixed);
  EXPECT_EQ(after(200, 17), mixed);
}

TEST_F(DepthGaugeTest, RemembersCutStacksForAWhile) {
  EXPECT_EQ(after(100, 10, 1), mixed);
  EXPECT_EQ(after(100, 20, 1), beyond_copies);
  EXPECT_EQ(after(200, 20), beyond_copies);
  EXPECT_EQ(after(200, 20), deep);
}

}  // namespace hotline::ingest::depth_gauge_test

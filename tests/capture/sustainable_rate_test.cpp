#include "capture/opening/sustainable_rate.h"

#include <gmock/gmock.h>

namespace hotline::capture::sustainable_rate_test {

TEST(SustainableRate, LowersOnlyTheDefaultForManyCpusAndSaysSo) {
  const Request stacks{.call_graph = {CallGraphMode::dwarf}};
  Request chosen = stacks;
  chosen.frequency = 4000;
  Notices notices;
  EXPECT_EQ(with_sustainable_rate(stacks, 16, 16, notices).usual_frequency, 4000);
  EXPECT_EQ(with_sustainable_rate(chosen, 256, 256, notices).frequency, 4000);
  EXPECT_EQ(with_sustainable_rate({}, 256, 256, notices).usual_frequency, 4000);
  EXPECT_TRUE(notices.list(true).empty());

  EXPECT_EQ(with_sustainable_rate(stacks, 256, 256, notices).usual_frequency, 500);
  ASSERT_EQ(notices.list(false).size(), 1);
  EXPECT_THAT(notices.list(false).front().text, testing::ContainsRegex("500 Hz.*256 CPUs.*-F"));
  EXPECT_EQ(with_sustainable_rate(stacks, 256, 2, notices).usual_frequency, 250);
  Request wall = stacks;
  wall.wall = true;
  EXPECT_EQ(with_sustainable_rate(wall, 256, 256, notices).usual_frequency, 250);
}

}  // namespace hotline::capture::sustainable_rate_test

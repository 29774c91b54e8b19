#include "support/guest.h"

#include <gmock/gmock.h>

namespace hotline::test {
namespace {

TEST(SlowGuest, RunsAScriptAndReturnsItsFiles) {
  NEEDS(guest());
  Guest guest;
  const Outcome script = guest.boot("step v hotline --version; as_nobody id -u >id; exit 3");
  EXPECT_EQ(script.status, 3);
  EXPECT_THAT(guest.step("v").out, testing::StartsWith("hotline "));
  EXPECT_EQ(guest.read("id"), "65534\n");
}

}  // namespace
}  // namespace hotline::test

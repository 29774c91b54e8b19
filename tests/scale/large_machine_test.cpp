// `top` on the made-up machine of the benchmarks, at rates that any build can follow.

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/subprocess.h"

namespace hotline::test::large_machine_test {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class LargeMachine : public testing::TestWithParam<std::string> {};

TEST_P(LargeMachine, CountsEveryRecordAndReachesEveryRoot) {
  const TempDir folder;
  const Outcome top = run({build_path("large_machine"), "--folder", folder.path(), "--unpaced",
                           "--seconds", "3", "-F", "4", "--call-graph", GetParam(), "--stdio", "-s",
                           "symbol", "-E", "3", "-d", "600"});
  ASSERT_EQ(top.status, 0) << top;
  const auto figures = nlohmann::json::parse(folder.read("figures.json"));
  EXPECT_EQ(figures["samples_counted"], 3 * 4 * 256);
  EXPECT_EQ(figures["records_read"], figures["records_written"]);
  EXPECT_EQ(figures["lost"], 0);
  EXPECT_THAT(top.out, ContainsRegex("256 CPUs.*function_0 \\[object[0-9]+.so\\]\n"));
  EXPECT_THAT(top.out + top.err, Not(HasSubstr("truncated")));
}

INSTANTIATE_TEST_SUITE_P(Stacks, LargeMachine, testing::Values("fp", "dwarf"));

}  // namespace hotline::test::large_machine_test

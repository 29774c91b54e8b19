#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/programs.h"
#include "support/work_folder.h"

namespace hotline::test::retirement_test {
namespace {

class Retirement : public InWorkFolder {};

TEST_F(Retirement, ModulesStayFewThroughADayOfNewBinaries) {
  const auto figures = nlohmann::json::parse(
      output_of({build_path("simulated_week"), "--hours", "12", "--binaries", "700"}, here));
  EXPECT_GT(figures["module_ids"], 700);
  EXPECT_LT(figures["most_modules"], 150);
  EXPECT_EQ(figures["samples_pushed"], figures["samples"]);
  EXPECT_EQ(figures["wrong_stacks"], 0);
  const SampleCounts last = rows("flight.data");
  EXPECT_GT(total_of(last), 100);
  EXPECT_THAT(last, testing::Each(testing::Key(testing::StartsWith("[.] function_"))));
}

// Each copy of the program is a module of its own, and the server is there throughout.
TEST_F(Retirement, NamesSurviveTheRetirementOfOthers) {
  const std::string script = R"(
      "$0" e100000 >/dev/null & server=$!
      for turn in $(seq 150); do cp "$1" tool$turn; ./tool$turn 15 >/dev/null; rm tool$turn; done
      kill $server)";
  const Outcome outcome =
      hotline({"record", "-g", "--all-user", "-F", "500", "--switch-output=1h", "sh", "-c", script,
               build_program("capture/night_shift.c"), build_program("capture/burn.c")});
  ASSERT_EQ(dated_files().size(), 1) << outcome;
  long tools = 0;
  for (const auto& [row, samples] : rows(dated_files().front(), "dso,sym")) {
    if (row.starts_with("tool") || row.starts_with("night_shift")) {
      EXPECT_THAT(row, testing::Not(testing::HasSubstr("0x")));
    }
    tools += row.starts_with("tool") && row.find("heavy") != row.npos ? 1 : 0;
  }
  EXPECT_GT(tools, 120);
}

}  // namespace
}  // namespace hotline::test::retirement_test

#include "text/count_text.h"

#include <gmock/gmock.h>

namespace hotline::text::count_text_test {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

records::EventCount hardware_count(const char* name, u64 config, double value) {
  return {.name = name,
          .attr = {.type = PERF_TYPE_HARDWARE, .config = config},
          .value = value,
          .time_enabled = 100,
          .time_running = 100};
}

records::Counts run_with(double cycles, double seconds) {
  return {{{.name = "task-clock",
            .attr = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK},
            .value = 1000,
            .unit = "msec",
            .is_fractional = true},
           hardware_count("cycles", PERF_COUNT_HW_CPU_CYCLES, cycles),
           hardware_count("instructions", PERF_COUNT_HW_INSTRUCTIONS, 6e9),
           hardware_count("branches", PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 2e8),
           hardware_count("branch-misses", PERF_COUNT_HW_BRANCH_MISSES, 5e6)},
          {.elapsed_seconds = seconds}};
}

std::string text_of_runs(const std::vector<records::Counts>& runs) {
  return counts_text(analysis::summarise_counts(runs), "'x'", {});
}

TEST(CountText, HasTheRatiosOfEventsToEachOther) {
  EXPECT_THAT(text_of_runs({run_with(3e9, 2)}),
              AllOf(HasSubstr("#    0.500 CPUs utilized"), HasSubstr("#    3.000 GHz"),
                    HasSubstr("#    2.00  insn per cycle"), HasSubstr("#  200.000 M/sec"),
                    HasSubstr("#    2.50% of all branches")));
}

TEST(CountText, HasNoRatioOfUserCountsToAll) {
  records::Counts run = run_with(3e9, 2);
  run.events[2].attr.exclude_kernel = 1;
  EXPECT_THAT(text_of_runs({run}), testing::Not(HasSubstr("per cycle")));
}

// The deviation of 2, 3 and 4 is 1, so that of their mean is 1 over the root of 3.
TEST(CountText, GivesTheStandardErrorOfRepeats) {
  EXPECT_THAT(text_of_runs({run_with(2e9, 2), run_with(3e9, 3), run_with(4e9, 4)}),
              AllOf(ContainsRegex("3000000000 +cycles[^\n]*\\( \\+- 19.25% \\)"),
                    HasSubstr("3.000 +- 0.577 seconds")));
}

TEST(CountText, AThreadsNameStaysOneField) {
  records::Counts run{{{.name = "faults", .thread = "a,\"b\n-7", .value = 3}}};
  const analysis::CountSummary summary = analysis::summarise_counts({&run, 1});
  EXPECT_EQ(counts_text(summary, "", {.separator = ","}), "a_\"b\\x0a-7,3,,faults,0,100.00,,\n");
  EXPECT_THAT(counts_text(summary, "", {.json = true}), HasSubstr(R"("thread" : "a,\"b\\x0a-7")"));
}

}  // namespace hotline::text::count_text_test

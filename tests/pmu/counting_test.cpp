// On the stand-in, every hardware event counts nanoseconds.

#include <gmock/gmock.h>

#include "pmu/stand_in.h"
#include "support/programs.h"

namespace hotline::test::pmu::counting {

using testing::ContainsRegex;
using testing::HasSubstr;

std::string counted_on(const std::string& machine, const Arguments& options) {
  return StandIn(machine, false)
      .hotline(Arguments{"stat", "-e", "task-clock,cycles,branches"} + options +
               Arguments{build_program("capture/burn.c"), "100"})
      .err;
}

TEST(CountingOnAPmu, MultiplexedCountsAreScaledAndMarked) {
  NEEDS(namespaces());
  NEEDS(sampling());
  EXPECT_THAT(counted_on("few_counters", {}),
              testing::AllOf(ContainsRegex("cycles +# +2\\.(49|50)[0-9] GHz +\\(40\\.00%\\)"),
                             ContainsRegex("<not counted> +branches +\\(0\\.00%\\)")));
  EXPECT_THAT(counted_on("few_counters", {"--no-scale"}),
              ContainsRegex("# +(0\\.99|1\\.00)[0-9] GHz +\\(40\\.00%\\)"));
}

TEST(CountingOnAPmu, TheTypesOfCoreAreOneRow) {
  NEEDS(namespaces());
  NEEDS(sampling());
  EXPECT_THAT(counted_on("hybrid", {}),
              testing::AllOf(ContainsRegex("[0-9] +cycles +#[^(\n]*\n +[0-9]+ +branches"),
                             testing::Not(HasSubstr("cpu_atom"))));
}

}  // namespace hotline::test::pmu::counting

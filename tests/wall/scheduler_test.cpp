// What takes the scheduler's tracepoints. They are mounted in a namespace of the test's own.

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/programs.h"
#include "support/requirements.h"

namespace hotline::test::scheduler_test {

using Json = nlohmann::json;

class SlowScheduler : public testing::Test {
 protected:
  void SetUp() override { NEEDS(namespaces()); }

  std::string with_tracepoints(const Arguments& command) const {
    return output_of(Arguments{"unshare", "--mount", "sh", "-ec",
                               "mount -t tracefs nodev /sys/kernel/tracing; exec \"$@\"", "sh"} +
                         command,
                     here_);
  }

  TempDir folder_;
  RunOptions here_{folder_.path()};
};

TEST_F(SlowScheduler, TheWakerStandsInForAHolderThatIsNotRevealed) {
  const std::string program = build_program("wall/rust_lock.rs", {.flags = {"-O", "-g"}});
  const Json lock = Json::parse(
      with_tracepoints({hotline_program(), "locks", "--format", "json", program}))["locks"][0];
  EXPECT_EQ(lock.at("wakers").at(0)["function"], "rust_lock::audit") << lock;
  EXPECT_GT(lock["wakers"][0]["percent"], 95);
}

TEST_F(SlowScheduler, HotspotsRecordingIsAWallClockProfile) {
  NEEDS(program("perf"));
  const std::string program =
      build_program("wall/known_waits.c", {.flags = {"-O2", "-g", "-pthread"}});
  std::istringstream own(with_tracepoints({"perf", "record", "--call-graph", "dwarf", "-m", "8M",
                                           "-e", "cpu-clock", "-e", "sched:sched_switch",
                                           "--switch-events", "--sample-cpu", program, "kinds"}));
  const auto table_by = [&](const std::string& key) {
    const Json tables = Json::parse(output_of({hotline_program(), "report", "-c", "known_waits",
                                               "-s", key, "-g", "none", "--format", "json"},
                                              here_))["tables"];
    EXPECT_EQ(tables.size(), 3);
    EXPECT_EQ(tables[0]["events"][0]["name"], "wall-clock");
    std::map<std::string, double> times;
    for (const Json& row : tables[0]["rows"]) times[row[key]] = row["children"]["period"];
    return times;
  };
  std::map<std::string, double> times = table_by("symbol");
  std::string function;
  size_t compared = 0;
  for (double time = 0; own >> function >> time; ++compared) {
    EXPECT_NEAR(times[function == "all" ? "main" : function], time, 0.03e9) << function;
  }
  EXPECT_EQ(compared, 7);
  using testing::Key;
  EXPECT_THAT(table_by("wait"),
              testing::IsSupersetOf({Key("sleep"), Key("child"), Key("read"), Key("mutex mutex")}));
  EXPECT_THAT(output_of({hotline_program(), "script"}, here_),
              testing::Not(testing::HasSubstr("wall-clock")));
}

}  // namespace hotline::test::scheduler_test

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/programs.h"
#include "support/requirements.h"
#include "support/terminal.h"

namespace hotline::test::real_runs {

using nlohmann::json;
using testing::HasSubstr;

json output_of_script(const std::string& script, const Arguments& more = {}) {
  return json::parse(output_of(Arguments{"sh", "-ec", script, "sh", hotline_program()} + more));
}

json timeline_of_planted(const std::string& options, const std::string& arguments) {
  return output_of_script(
      "$1 record -qN " + options + " -- $2 " + arguments + "; $1 timeline --format json",
      {build_program("planted_bursts.c")});
}

TEST(SoloTimeline, FindsAPlantedBurstAndNoneInASteadyProgram) {
  NEEDS(sampling());
  const json bursts = timeline_of_planted("-g", "3 1000 200")["bursts"];
  ASSERT_EQ(bursts.size(), 1) << bursts;
  EXPECT_EQ(bursts[0]["function"], "compact");
  EXPECT_EQ(bursts[0]["count"], 3);
  EXPECT_NEAR(bursts[0]["interval_seconds"], 1, 0.1);
  EXPECT_EQ(timeline_of_planted("-g", "2 1000 0")["bursts"], json::array());
}

TEST(SoloTimeline, SaysWhereAStalledThreadWaited) {
  NEEDS(sampling());
  const json stalls = timeline_of_planted("--wall", "3 1000 250 stall")["stalls"];
  ASSERT_GE(stalls.size(), 1);
  EXPECT_EQ(stalls[0]["function"], "doze") << stalls;
  EXPECT_EQ(stalls[0]["wait"], "sleep");
}

// Each recipe is the same program, and only its arguments say which was slow.
TEST(SoloTimeline, TellsTheStepsOfABuildApart) {
  NEEDS(sampling());
  NEEDS(program("make"));
  const json outputs = output_of_script(R"sh(
    printf 'all: a b\n\t@%s 1.2 1 0 link\na b:\n\t@%s 0.3 1 0 $@\n' "$2" "$2" >Makefile
    $1 record -qN -- make -j2
    echo "[$($1 timeline --format json), $($1 report -s cmdline --format json)]")sh",
                                        {build_program("planted_bursts.c")});
  EXPECT_THAT(outputs[1]["tables"][0]["rows"][0]["cmdline"], testing::EndsWith("1.2 1 0 link"));
  std::map<char, json> steps;
  for (const json& process : outputs[0]["processes"])
    steps[process["cmdline"].get<std::string>().back()] = process;
  ASSERT_TRUE(steps.contains('a') && steps.contains('b') && steps.contains('k')) << outputs[0];
  EXPECT_GE(steps['k']["seconds"], 1.2);
  EXPECT_GE(steps['k']["start_seconds"], 0.3);
  EXPECT_LT(steps['a']["cpu_seconds"], steps['k']["cpu_seconds"]);
}

TEST(SoloTimeline, ArgumentsStayTextAndStayOutOfExports) {
  NEEDS(sampling());
  const TempDir folder;
  const auto hotline = [&](const Arguments& arguments) {
    return output_of(Arguments{hotline_program()} + arguments, {.folder = folder.path()});
  };
  hotline({"record", "-Ng", "--", "sh", "-c",
           "$0 0.5 1 0 pass$1word; :", build_program("planted_bursts.c"), "\x1b[2J"});
  for (const Arguments& command :
       {Arguments{"timeline"}, Arguments{"report", "-s", "cmdline", "-v"}}) {
    EXPECT_THAT(hotline(command),
                testing::AllOf(HasSubstr("2Jword"), testing::Not(HasSubstr("\x1b"))));
  }
  for (const char* format : {"html", "firefox", "folded"}) {
    EXPECT_THAT(hotline({"export", "--format", format, "-o", "-"}),
                testing::Not(HasSubstr("2Jword")))
        << format;
  }
}

TEST(SoloTimeline, TopPausesAndGoesBackToABurst) {
  NEEDS(sampling());
  const Terminal terminal({hotline_program(), "top", "-d", "0.3", "--",
                           build_program("planted_bursts.c"), "100", "1000", "200"});
  ASSERT_TRUE(terminal.shows("parse"));
  terminal.press({"T"});
  ASSERT_TRUE(terminal.shows("1  compact: [3-9] bursts"));
  terminal.press({"f"});
  ASSERT_TRUE(terminal.shows("paused"));
  terminal.press({"n", "Enter"});
  ASSERT_TRUE(terminal.shows("Only 0\\.[0-9]+ to "));
  EXPECT_TRUE(terminal.shows("(100|[89][0-9])\\.[0-9]+% .* compact"));
}

TEST(SlowTimeline, NamesTheSlowCommandOfRedis) {
  NEEDS(sampling());
  NEEDS(program("redis-server"));
  const json bursts = output_of_script(R"sh(
    redis-server --port 0 --unixsocket "$PWD/socket" --save '' --enable-debug-command yes >&2 &
    server=$!
    trap 'kill $server' EXIT
    until redis-cli -s socket ping >&2; do sleep 0.1; done
    redis-cli -s socket debug populate 1000000 >&2
    redis-benchmark -s socket -t get -l -q >/dev/null 2>&1 &
    trap "kill $server $!" EXIT
    $1 record -qNg -p $server -- sh -c 'sleep 1; redis-cli -s socket -r 4 -i 2 keys nothing*' >&2
    $1 timeline --format json)sh")["bursts"];
  ASSERT_GE(bursts.size(), 1);
  EXPECT_EQ(bursts[0]["function"], "keysCommand") << bursts;
  EXPECT_EQ(bursts[0]["count"], 4);
  EXPECT_NEAR(bursts[0]["interval_seconds"].get<double>() - bursts[0]["mean_seconds"].get<double>(),
              2, 0.1);
}

}  // namespace hotline::test::real_runs

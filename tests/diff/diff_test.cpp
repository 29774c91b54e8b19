#include <filesystem>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "diff/two_builds.h"
#include "support/known_profile.h"
#include "support/programs.h"
#include "support/requirements.h"

namespace hotline::test::diff {

using nlohmann::json;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// "parse 700 200" for each row: its name, and its samples in both.
std::vector<std::string> counts_in(const json& document, const char* key = "symbol",
                                   int table = 0) {
  std::vector<std::string> rows;
  for (const json& row : document["tables"][table]["rows"]) {
    rows.push_back(fmt::format("{} {} {}", row[key].get<std::string>(),
                               row["old"]["samples"].get<int>(), row["new"]["samples"].get<int>()));
  }
  return rows;
}

json diff_of(const Arguments& arguments) {
  return json::parse(
      output_of(Arguments{hotline_program(), "diff", "--format", "json"} + arguments));
}

TEST(Diff, MatchesFunctionsAcrossARebuildAndARename) {
  const json document = TwoBuilds().json();
  EXPECT_EQ(document["version"], 1);
  EXPECT_THAT(document["notices"].dump(), HasSubstr("slow is compared with fast"));
  EXPECT_THAT(counts_in(document),
              ElementsAre("parse 700 200", "cache 0 96", "render 296 304", "retired 4 0"));
  const json& table = document["tables"][0];
  EXPECT_EQ(table["total"]["period_change"], -400'000'000);
  EXPECT_EQ(table["rows"][2], json::parse(R"({
      "dso": "fast", "symbol": "render",
      "old": {"samples": 296, "period": 296000000, "percent": 29.6},
      "new": {"samples": 304, "period": 304000000, "percent": 50.6667},
      "period_change": 8000000, "period_is_noise": true,
      "percent_change": 21.0667, "percent_is_noise": false})"));
}

TEST(Diff, FollowsLinesThatAnEditMoved) {
  const TwoBuilds builds;
  const json document = builds.json({"-s", "srcline"});
  EXPECT_THAT(counts_in(document, "srcline"),
              ElementsAre("fast.c:6 600 100", "fast.c:13 0 96", "fast.c:11 296 304",
                          "slow.c:10 4 0", "fast.c:8 100 100"));
  const json& first = document["tables"][0]["rows"][0];
  EXPECT_EQ(first["moved_from"], "slow.c:4");
  EXPECT_EQ(first["source"], "total = total * 3 + 1;");
  EXPECT_THAT(output_of(builds.command({"-s", "srcline", "--no-source"})), Not(HasSubstr("total")));
}

TEST(Diff, ShowsNoTextFromASourceThatChangedSince) {
  const TwoBuilds builds;
  std::filesystem::last_write_time(
      builds.folder() / "fast.c",
      std::filesystem::file_time_type::clock::now() + std::chrono::hours(1));
  EXPECT_TRUE(builds.json({"-s", "srcline"})["tables"][0]["rows"][0]["source"].is_null());
}

TEST(Diff, PrintsATable) {
  EXPECT_THAT(output_of(TwoBuilds().command()), HasSubstr(R"(
        Old        New      Change           Old %   New %  Change  Object  Function
   700.0 ms   200.0 ms   -500.0 ms    -71%  70.00%  33.33%  -36.67  fast    parse
)"));
}

TEST(Diff, GroupsRanksAndFilters) {
  const TwoBuilds builds;
  EXPECT_THAT(
      counts_in(builds.json({"--children"})),
      ElementsAre("parse 700 200", "main 1000 600", "render 296 400", "cache 0 96", "retired 4 0"));
  EXPECT_THAT(counts_in(builds.json({"--rank", "share", "--percent-limit", "1"})),
              ElementsAre("parse 700 200", "render 296 304", "cache 0 96"));
  EXPECT_THAT(counts_in(builds.json({"-s", "dso"}), "dso"), ElementsAre("fast 1000 600"));
  EXPECT_THAT(counts_in(builds.json({"-S", "render"})), ElementsAre("render 296 304"));
  EXPECT_THAT(counts_in(builds.json({"--comms", "slow", "-S", "render"})),
              ElementsAre("render 296 0"));
}

TEST(Diff, ARecordingEqualsItselfAndItsReport) {
  const KnownProfile known({.stacks = true, .page_faults = true});
  const Arguments kallsyms{known.input()[2], known.input()[3]};
  const json document = diff_of(Arguments{known.path(), known.path()} + kallsyms);
  EXPECT_THAT(counts_in(document), testing::IsSupersetOf({"heavy 55 55", "light 20 20",
                                                          "do_work 6 6", "[unknown] 2 2"}));
  EXPECT_THAT(counts_in(document, "symbol", 1), ElementsAre("light 3 3", "copy_part 1 1"));
  EXPECT_THAT(document.dump(), Not(HasSubstr("is_noise\":false")));
}

TEST(Diff, AddressesOfAStrippedFileAreComparedOnlyWithinOneBuild) {
  const TempDir folder;
  const auto record = [&](const std::string& name, const std::string& level) {
    const std::string program = build_program("known_profile.cpp", {.flags = {level}});
    std::filesystem::create_directory(folder / name);
    output_of({"strip", program, "-o", folder / name + "/server"});
    RecordingBuilder recording;
    const u64 bias = recording.map_binary(100, folder / name + "/server").address_of(ElfAddress(0));
    recording.add({.ip = MappedBinary(program, bias).address_of("heavy"), .count = 5});
    return recording.write(folder / name + "/data");
  };
  const std::string first = record("first", "-O1");
  EXPECT_THAT(counts_in(diff_of({first, first})), ElementsAre(ContainsRegex("^0x[0-9a-f]+ 5 5$")));
  const json rebuilt = diff_of({first, record("second", "-O2")});
  EXPECT_THAT(counts_in(rebuilt), ElementsAre("[unknown] 5 5"));
  EXPECT_THAT(rebuilt["notices"].dump(), HasSubstr("stripped"));
}

class DiffOfEvents : public testing::Test {
 protected:
  std::string recording_of(const Arguments& events, int samples = 20) {
    RecordingBuilder recording;
    for (const std::string& event : events) {
      perf_event_attr& attr = recording.run.events[recording.add_event(event)].attr;
      attr.exclude_kernel = event.ends_with(":u");
      attr.exclude_user = event.ends_with(":k");
    }
    for (u32 event = 0; event < events.size(); ++event)
      recording.add({.ip = 0x1000, .event = event, .count = samples});
    return recording.write(folder_ / std::to_string(++recordings_));
  }

  TempDir folder_;
  int recordings_ = 0;
};

TEST_F(DiffOfEvents, RefusesDifferentOnes) {
  for (const auto& [one, other] :
       {std::pair("cpu-clock", "page-faults"), std::pair("cycles:u", "cycles:k"),
        std::pair("cycles", "cpu-clock")}) {
    const Outcome outcome = run_hotline({"diff", recording_of({one}), recording_of({other})});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, ContainsRegex(fmt::format("different events: .* of {}, and .* of {};",
                                                       one, other)));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_F(DiffOfEvents, ComparesThoseInBothAndSaysWhatDiffers) {
  const json document =
      diff_of({recording_of({"page-faults", "cycles:u"}), recording_of({"cycles:ppp"})});
  ASSERT_EQ(document["tables"].size(), 1);
  EXPECT_EQ(document["tables"][0]["unit"], "events");
  EXPECT_THAT(document["notices"].dump(), HasSubstr("page-faults is left out"));
  EXPECT_THAT(document["notices"].dump(), HasSubstr("cycles:u in user code alone"));
}

TEST_F(DiffOfEvents, RefusesWhatCannotBeCompared) {
  const std::string good = recording_of({"cycles"});
  const std::vector<std::tuple<Arguments, int, std::string>> cases{
      {{good}, 2, "two recordings"},
      {{"-", "-"}, 2, "only once"},
      {{good, good, "-s", "pid"}, 2, "not compared by pid"},
      {{good, good, "--children"}, 1, "needs call graphs"},
      {{good, good, "-s", "cacheline"}, 1, "no memory samples"},
      {{good, recording_of({"cycles"}, 0)}, 1, "has no samples"},
      {{good, folder_ / "absent"}, 1, "absent"},
      {{}, 1, "perf.data.old"}};
  const std::string kept = folder_.write("kept.txt", "as it was");
  for (const auto& [arguments, status, message] : cases) {
    const Outcome outcome = run_hotline(Arguments{"diff", "-o", kept} + arguments);
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(folder_.read("kept.txt"), "as it was");
  }
}

TEST(Diff, NamesStayText) {
  const TempDir folder;
  RecordingBuilder recording;
  recording.map(100, 0x1000, 0x1000, "/lib\x1b[2J\n\xff.so");
  recording.add({.ip = 0x1000});
  const std::string path = recording.write(folder / "a\x1b[2J.data");
  const Outcome outcome = run_hotline({"diff", path, path});
  EXPECT_THAT(outcome.out, HasSubstr(R"(a\x1b[2J.data)"));
  EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr("\x1b")));
  EXPECT_THAT(counts_in(diff_of({path, path}), "dso"), ElementsAre("lib\x1b[2J\n\uFFFD.so 1 1"));
}

TEST(Diff, FindsASlowdownPlantedInARealProgram) {
  NEEDS(sampling());
  const TempDir folder;
  for (const char* rounds : {"-DROUNDS=1", "-DROUNDS=8"}) {
    const std::string program = build_program("slowdown.c", {.flags = {"-O2", "-g", rounds}});
    std::filesystem::remove(folder / "app");
    std::filesystem::copy_file(program, folder / "app");
    // On some machines a turn takes one default period, so that the timer keeps in step with it.
    output_of({hotline_program(), "record", "-e", "cpu-clock:u", "-c", "50000", "--buildid-dir",
               "cache", "--", "./app"},
              {.folder = folder.path()});
  }
  const json document = json::parse(
      output_of({hotline_program(), "diff", "--buildid-dir", "cache", "--format", "json"},
                {.folder = folder.path()}));
  const json& first = document["tables"][0]["rows"][0];
  EXPECT_EQ(first["symbol"], "planted");
  EXPECT_GT(first["old"]["samples"], 0);
  EXPECT_GT(first["percent_change"], 15);
  EXPECT_EQ(first["period_is_noise"], false);
}

}  // namespace hotline::test::diff

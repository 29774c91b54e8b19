#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <sched.h>

#include "base/printable.h"
#include "base/string_tools.h"
#include "support/known_profile.h"
#include "support/recording_builder.h"
#include "support/requirements.h"

namespace hotline::test::report {

using nlohmann::json;
using testing::HasSubstr;

std::string report(const Arguments& arguments) {
  return output_of(Arguments{hotline_program(), "report"} + arguments);
}

json report_json(const Arguments& arguments) {
  return json::parse(report(arguments + Arguments{"--format", "json"}));
}

TEST(Report, JsonFollowsItsSchema) {
  const KnownProfile known({.page_faults = true});
  const json document =
      report_json(known.input() + Arguments{"-s", "comm,tid,tgid,cpu,dso,sym,srcline,srcfile"});
  EXPECT_EQ(document["version"], 1);
  EXPECT_TRUE(document["notices"].is_array());
  EXPECT_EQ(document["samples"], 104);
  ASSERT_EQ(document["tables"].size(), 2);
  EXPECT_EQ(document["tables"][1]["events"], json::parse(R"(
      [{"name": "page-faults", "samples": 4, "period": 40, "matching_samples": 4}])"));
  EXPECT_EQ(document["tables"][0]["rows"][1], json::parse(R"(
      {"percent": 15.0, "samples": 15, "period": 15000, "comm": "worker one", "tid": 101,
       "thread": "worker one", "tgid": 100, "process": "shop", "cpu": 1, "dso": "known_profile",
       "symbol": "heavy", "mode": "user", "srcline": "known_profile.cpp:12",
       "srcfile": "known_profile.cpp"})"));
}

TEST(Report, JsonHasGroupsChildrenAndCalls) {
  const KnownProfile known({.stacks = true, .page_faults = true, .grouped = true});
  const json main = report_json(known.input() + Arguments{"-s", "sym"})["tables"][0]["rows"][0];
  EXPECT_EQ(main["symbol"], "main");
  EXPECT_EQ(main["children"]["samples"], 69);
  EXPECT_EQ(main["events"][1]["children"]["percent"], 75.0);
  EXPECT_EQ(main["calls"][1]["depth"], main["calls"][0]["depth"].get<int>() + 1);
}

TEST(Report, EverySampleIsShownOrCountedAsFiltered) {
  const KnownProfile known;
  const json document = report_json(known.input() + Arguments{"-C", "1", "--pid", "200"});
  EXPECT_EQ(document["skipped_samples"], 61);
  EXPECT_EQ(document["samples"], 39);
  int shown = 0;
  for (const json& row : document["tables"][0]["rows"]) shown += row["samples"].get<int>();
  EXPECT_EQ(shown, 15);
  EXPECT_EQ(document["tables"][0]["events"][0]["matching_samples"], 15);
}

TEST(Report, IsTheSameOnOneThread) {
  NEEDS(two_cpus());
  const KnownProfile known({.stacks = true});
  const Arguments arguments = known.input() + Arguments{"-s", "comm,sym,srcline"};
  const Arguments on_one_cpu{"taskset", "-c", std::to_string(sched_getcpu()), hotline_program(),
                             "report"};
  EXPECT_EQ(output_of(on_one_cpu + arguments), report(arguments));
}

TEST(Report, NamesStayText) {
  const TempDir folder;
  RecordingBuilder recording;
  recording.add_thread(100, 100, "a\x1b[2J,\n\xff");
  recording.map(100, 0x1000, 0x1000, "/no/\x07such\xc2\x9b");
  recording.add({.ip = 0x1010});
  const Arguments input{"-i", recording.write(folder / "perf.data")};

  const Outcome table = run_hotline(Arguments{"report", "-t", ","} + input);
  EXPECT_THAT(table.out, HasSubstr(",a\\x1b[2J.\\x0a\\xff,\\x07such\\xc2\\x9b"));
  const std::string all = table.out + table.err + report(input + Arguments{"--format", "json"});
  for (const std::string_view line : split(all, '\n')) EXPECT_EQ(printable(line), line);
  EXPECT_EQ(report_json(input)["tables"][0]["rows"][0]["comm"], "a\x1b[2J,\n\uFFFD");
}

TEST(Report, ReadsNamesFromAFileAsPeopleSaveIt) {
  const KnownProfile known;
  const TempDir folder;
  const std::string list = folder.write("names", "\xef\xbb\xbfheavy\r\n\r\nlight \r\n");
  EXPECT_EQ(report(known.input() + Arguments{"--symbols", "file://" + list}),
            report(known.input() + Arguments{"--symbols", "heavy,light"}));
}

TEST(Report, VerboseAddsPathsAndColourIsAskedFor) {
  const KnownProfile known;
  EXPECT_THAT(report(known.input() + Arguments{"-v"}),
              testing::ContainsRegex("/libpart.so +0x[0-9a-f]+ +\\[.\\] copy_part"));
  EXPECT_THAT(report(known.input() + Arguments{"--stdio-color"}),
              HasSubstr("\x1b[31m  40.00%\x1b[m"));
  EXPECT_THAT(report(known.input()), testing::Not(HasSubstr("\x1b")));
}

TEST(Report, SaysWhenThereAreNoSamples) {
  const TempDir folder;
  RecordingBuilder recording;
  recording.add_thread(100, 100, "idle");
  const Arguments input{"-i", recording.write(folder / "perf.data")};
  const Outcome outcome = run_hotline(Arguments{"report"} + input);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("has no samples"));
  EXPECT_EQ(report_json(input + Arguments{"--group"})["tables"], json::array());
}

TEST(Report, RefusesWhatItCannotDo) {
  const std::vector<std::pair<Arguments, std::string>> refusals{
      {{"-s", "socket"}, "no key or field 'socket'"},
      {{"--mem-mode"}, "--mem-mode"},
      {{"--format", "xml"}, "text or json"},
      {{"-w", "9999999"}, "is no width"},
      {{"-t", "."}, "separator"},
      {{"--percentage", "some"}, "relative or absolute"},
      {{"-S", "file:///no/such/list"}, "/no/such/list"},
      {{"no_such_file"}, "--symbol-filter"}};
  for (const auto& [arguments, message] : refusals) {
    const Outcome outcome = run_hotline(Arguments{"report"} + arguments);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace hotline::test::report

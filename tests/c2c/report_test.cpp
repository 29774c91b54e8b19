#include <filesystem>

#include <gmock/gmock.h>

#include "base/printable.h"
#include "base/string_tools.h"
#include "c2c/memory_recording.h"
#include "support/programs.h"
#include "support/requirements.h"
#include "support/terminal.h"

namespace hotline::test::c2c::report {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class C2cReport : public testing::Test {
 protected:
  Outcome report(const Arguments& arguments) const {
    return run_hotline(Arguments{"c2c", "report", "-i", recording_} + arguments);
  }

  TempDir folder_;
  std::string recording_ =
      write_pair_recording(folder_ / "perf.data", build_program("access_patterns.c"));
};

TEST(C2cLosses, IncludeThoseThatOnlyLostSamplesRecordsTell) {
  const TempDir folder;
  RecordingBuilder recording = memory_recording();
  recording.add({.ip = 0x1000, .data_address = 0x5000, .data_source = local_hitm});
  ByteBuffer count;
  append(count, u64{17});
  recording.encoder().other(records::RecordType::lost_samples, 0, count,
                            recording.next_id(100, 100));
  EXPECT_THAT(run_hotline({"c2c", "report", "-i", recording.write(folder / "perf.data")}).err,
              HasSubstr("17 records were lost"));
}

TEST_F(C2cReport, JsonHasTheVerdictsFieldsAndLines) {
  const nlohmann::json document = report_on(recording_);
  EXPECT_EQ(document["source"], "hardware");
  ASSERT_EQ(document["lines"].size(), 2);
  nlohmann::json line = document["lines"][0];
  EXPECT_EQ(line["verdict"], "false");
  EXPECT_EQ(line["percent"], 75);
  EXPECT_EQ(line["object"], "pair");
  EXPECT_THAT(line["accesses"][2]["srcline"].get<std::string>(),
              ContainsRegex("^access_patterns.c:[0-9]+$"));
  line["accesses"][2].erase("srcline");
  EXPECT_EQ(line["accesses"][2], nlohmann::json::parse(R"({
      "offset": 8, "size": 8, "field": "Pair::right", "symbol": "load_right", "function": "load_right",
      "dso": "access_patterns", "tids": [102], "reads": 30, "writes": 0, "watchpoint_hits": 0,
      "percent": 37.5})"));

  line = document["lines"][1];
  EXPECT_EQ(line["verdict"], "true");
  EXPECT_EQ(line["fields"][0]["field"], "Pair::right");
  EXPECT_THAT(line["advice"].get<std::string>(), HasSubstr("Padding will not help"));
}

TEST_F(C2cReport, TextLeadsWithTheVerdictAndFitsAHundredColumns) {
  const Outcome outcome = report({});
  for (const char* pattern :
       {"^2 contended cache lines in 160 hardware samples .HITMs: 80.\\.\n\n#1 ",
        "#1 +FALSE SHARING +75.0% of HITMs in pair", "fields +AAAAAAAA BBBBBBBB \\.{8}",
        "101 worker +WWWWWWWW \\.{8}", "102 worker +\\.{8} WWWWWWWW", "B  Pair::right",
        "37.5% +read +by 102 +at access_patterns.c:[0-9]+ in load_right",
        "Fix: Put Pair::left and Pair::right on separate lines, with _Alignas.64. on each\\."}) {
    EXPECT_THAT(outcome.out, ContainsRegex(pattern));
  }
  for (const std::string_view line : split(outcome.out, '\n'))
    EXPECT_LE(display_width(line), 100) << line;
  EXPECT_THAT(outcome.out, Not(HasSubstr("main")));
  EXPECT_THAT(report({"-g"}).out, ContainsRegex("load_right\n +main"));
  EXPECT_THAT(report({"--no-source"}).out, Not(HasSubstr("access_patterns.c")));
  EXPECT_THAT(report({"--double-cl"}).out, ContainsRegex(" 112 +120\n"));
}

TEST_F(C2cReport, FailAboveCountsOnlyFalseSharing) {
  EXPECT_EQ(report({"--fail-above", "80"}).status, 0);
  const Outcome failed = report({"--fail-above", "70"});
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.out, HasSubstr("FALSE SHARING"));
  EXPECT_THAT(failed.err, HasSubstr("false sharing takes 75.0% of HITMs"));
}

TEST_F(C2cReport, MissingFilesCostOnlyTheirOwnColumns) {
  const std::string copy = folder_ / "program";
  std::filesystem::copy(build_program("access_patterns.c", {.flags = {"-O2"}}), copy);
  const std::string recording = write_pair_recording(folder_ / "bare.data", copy);
  nlohmann::json line = report_on(recording)["lines"][0];
  EXPECT_EQ(line["accesses"][2]["field"], "pair+8");
  EXPECT_EQ(line["accesses"][2]["symbol"], "load_right");
  EXPECT_EQ(line["accesses"][2]["srcline"], nullptr);

  std::filesystem::remove(copy);
  line = report_on(recording)["lines"][0];
  EXPECT_EQ(line["verdict"], "false");
  EXPECT_EQ(line["percent"], 75);
  EXPECT_EQ(line["accesses"][2]["size"], nullptr);
  EXPECT_EQ(line["accesses"][2]["field"], nullptr);
}

TEST_F(C2cReport, RefusesWhatHasNoMemorySamples) {
  const auto refusal = [this](const std::string& event, u64 fields,
                              const std::string& machine = "x86_64") {
    RecordingBuilder recording;
    recording.run.machine = machine;
    recording.add_event(event, fields);
    if ((fields & PERF_SAMPLE_REGS_USER) != 0)
      recording.run.events[0].attr.sample_regs_user = 0xffffff;
    recording.add({.ip = 0x1000, .data_source = PERF_MEM_OP_NA});
    const Outcome outcome =
        run_hotline({"c2c", "report", "-i", recording.write(folder_ / "other.data")});
    EXPECT_EQ(outcome.status, 1);
    return outcome.err;
  };
  EXPECT_THAT(refusal("cycles", 0), ContainsRegex("no memory samples.*hotline c2c record"));
  EXPECT_THAT(refusal("cycles", PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC),
              HasSubstr("no memory samples"));
  EXPECT_THAT(refusal("arm_spe_0/ts_enable=1/", 0, "aarch64"), HasSubstr("Arm SPE"));
  EXPECT_THAT(refusal("cpu-clock", PERF_SAMPLE_REGS_USER, "aarch64"), HasSubstr("only on x86-64"));
  for (const Arguments& wrong :
       {Arguments{"-d", "all"}, {"-c", "pid,cpu"}, {"--format", "xml"}, {"--fail-above", "-1"}}) {
    EXPECT_EQ(report(wrong).status, 2) << wrong[0];
  }
  EXPECT_EQ(run_hotline({"c2c"}).status, 2);
}

TEST_F(C2cReport, TheBrowserOpensLinesCallersTablesAndAnnotation) {
  NEEDS(program("tmux"));
  const Terminal terminal({hotline_program(), "c2c", "report", "-i", recording_},
                          {.columns = 80, .rows = 24});
  ASSERT_TRUE(terminal.shows("FALSE SHARING +75.00% .* pair +Pair::left"));
  EXPECT_TRUE(terminal.shows("102 +\\.{8} WWWWWWWW( \\.{8}){6}"));
  terminal.press({"Down", "d"});
  ASSERT_TRUE(terminal.shows("Padding will not help"));
  terminal.press({"q", "Up", "Enter", "Down", "Down", "Enter"});
  ASSERT_TRUE(terminal.shows("^ +main"));
  terminal.press({"a"});
  ASSERT_TRUE(terminal.shows("mov.* (0x)?8\\(%rdi\\), ?%rax"));
  terminal.press({"q", "w"});
  ASSERT_TRUE(terminal.shows("Shared Data Cache Line Table"));
  terminal.press({"q"});
  terminal.resize(10, 3);
  terminal.press({"End", "E", "Home", "q", "End"});
  terminal.resize(80, 24);
  terminal.press({"q"});
  EXPECT_TRUE(terminal.shows("\\[exit 0\\]"));
}

}  // namespace hotline::test::c2c::report

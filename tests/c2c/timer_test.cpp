#include <csignal>
#include <filesystem>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "base/file.h"
#include "base/string_tools.h"
#include "c2c/memory_recording.h"
#include "support/programs.h"
#include "support/requirements.h"
#include "support/terminal.h"

namespace hotline::test::c2c::timer {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// Checks a report against what the program's source says of itself: see sharing/harness.h.
testing::AssertionResult is_as_planted(const nlohmann::json& document, const std::string& file) {
  const auto failure = [&document] {
    return testing::AssertionFailure() << document.dump(1) << "\n";
  };
  const nlohmann::json& lines = document["lines"];
  const std::string source = *read_file(source_path("tests/programs/sharing/" + file));
  if (source.find("// verdict: none") != std::string::npos) {
    return lines.empty() ? testing::AssertionSuccess() : failure() << "is a false alarm";
  }
  if (lines.empty()) return failure() << "has no line";
  const std::string accesses = lines[0]["accesses"].dump();
  std::vector<std::string> wanted;
  std::string_view rest = source;
  for (int number = 1; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    const std::vector<std::string_view> words = split(line, ' ');
    if (line.starts_with("// verdict:") && lines[0]["verdict"] != std::string(words[2])) {
      return failure() << "is not " << words[2];
    }
    if (line.starts_with("// fields:")) wanted.assign(words.begin() + 2, words.end());
    if (line.ends_with("// contended")) wanted.push_back(fmt::format("{}:{}", file, number));
  }
  for (const std::string& text : wanted) {
    if (accesses.find(text + '"') == std::string::npos) return failure() << "lacks " << text;
  }
  return testing::AssertionSuccess();
}

class C2cReplay : public testing::TestWithParam<std::string> {};

TEST_P(C2cReplay, FindsWhatWasPlanted) {
  const std::string name = std::filesystem::path(GetParam()).stem();
  const std::string replay = source_path("tests/c2c/replays/" + name);
  const std::string program =
      build_program("sharing/" + GetParam(),
                    {.flags = {"-O2", "-g", "-pthread",
                               "-Wl,--build-id=0x0123456789abcdef0123456789abcdef01234567"}});
  const std::string sum = output_of(
      {"sh", "-c", "objcopy -O binary --only-section=.text $0 code && md5sum <code", program});
  if (sum != *read_file(replay + ".sum")) {
    GTEST_SKIP()
        << "skipped because the program's code is not what was recorded: run replays/record";
  }
  const TempDir root;
  std::filesystem::create_directories(root / "tmp/replay");
  std::filesystem::copy(program, root / "tmp/replay");
  const nlohmann::json document = report_on(replay + ".data", {"--symfs", root.path()});
  EXPECT_EQ(document["source"], "timer");
  EXPECT_GT(document["samples"], 500);
  EXPECT_LT(document["unresolved_percent"], 25);
  EXPECT_TRUE(is_as_planted(document, GetParam()));
}

INSTANTIATE_TEST_SUITE_P(Programs, C2cReplay,
                         testing::Values("atomics.cpp", "quiet_writer.c", "shared_memory.c",
                                         "slight.cpp", "one_counter.cpp", "mixed.cpp",
                                         "read_only.c", "turns.c", "spinning_turns.c", "forked.c",
                                         "reused_heap.c", "stop_flag.c"));

std::string planted_program(const std::string& file) { return build_program("sharing/" + file); }

nlohmann::json examine(const Arguments& command, const RunOptions& options = {}) {
  return nlohmann::json::parse(output_of(
      Arguments{hotline_program(), "c2c", "--source", "timer", "--format", "json", "--"} + command,
      options));
}

void expect_live_finding(const std::string& file, const RunOptions& options = {}) {
  EXPECT_TRUE(is_as_planted(examine({planted_program(file), "2000", "pinned"}, options), file));
}

TEST(SoloC2cLive, NamesNeighbouringMutexesWithoutPrivileges) {
  NEEDS(unprivileged_sampling());
  NEEDS(two_cpus());
  expect_live_finding("mutexes.cpp", {.unprivileged = true});
}

TEST(SoloC2cLive, NamesRustFields) {
  NEEDS(sampling());
  NEEDS(two_cpus());
  NEEDS(program("rustc"));
  // rustc 1.85 would make one instruction of the two additions, and give it no line.
  const std::string binary =
      build_program("sharing/rust_counters.rs",
                    {.flags = {"-O", "-g", "-Cllvm-args=-simplifycfg-sink-common=false"}});
  EXPECT_TRUE(is_as_planted(examine({binary, "2000", "pinned"}), "rust_counters.rs"));
}

TEST(SoloC2cLive, NamesAnArrayInsideAStructureAndARustVectorsElements) {
  NEEDS(sampling());
  NEEDS(two_cpus());
  NEEDS(program("rustc"));
  expect_live_finding("array_member.c");
  expect_live_finding("rust_vec.rs");
}

TEST(SoloC2cLive, FindsTheQuietWriterAmongSleepers) {
  NEEDS(sampling());
  NEEDS(two_cpus());
  EXPECT_TRUE(
      is_as_planted(examine({planted_program("sleepers.c"), "1500", "pinned"}), "sleepers.c"));
}

TEST(SoloC2cLive, ARecordingOfUnoptimisedCodeKeepsTheReadersAddresses) {
  NEEDS(no_sanitizer());
  NEEDS(unprivileged_sampling());
  NEEDS(two_cpus());
  const TempDir folder;
  for (const std::string file : {"unoptimised_sums.c", "unoptimised_reader.cpp"}) {
    const std::string binary = build_program("sharing/" + file, {.flags = {"-O0", "-g"}});
    EXPECT_TRUE(is_as_planted(examine({binary, "1000", "pinned"}, {.unprivileged = true}), file));
    output_of({hotline_program(), "c2c", "record", "-N", "--source", "timer", "--", binary, "2000",
               "pinned"},
              {folder.path()});
    const nlohmann::json document = report_on(folder / "perf.data");
    EXPECT_TRUE(is_as_planted(document, file));
    EXPECT_LT(document["unresolved_percent"], 5) << file;
  }
}

TEST(SoloC2cLive, LinesWithOneCauseAreOneFinding) {
  NEEDS(sampling());
  NEEDS(two_cpus());
  const nlohmann::json document = examine({planted_program("many_buckets.c"), "1500", "pinned"});
  ASSERT_EQ(document["findings"].size(), 1) << document["findings"];
  const nlohmann::json& finding = document["findings"][0];
  EXPECT_EQ(finding["object"], "buckets");
  EXPECT_EQ(finding["lines"].size(), 18);
  double sum = 0;
  for (const nlohmann::json& line : document["lines"]) sum += line["percent"].get<double>();
  EXPECT_NEAR(finding["percent"], sum, 0.1);
}

TEST(SoloC2cLive, FindsColumnsButNeitherBlocksNorMisses) {
  NEEDS(sampling());
  NEEDS(two_cpus());
  for (const char* file : {"columns.c", "blocks.c", "shared_misses.c"}) expect_live_finding(file);
}

TEST(SoloC2cLive, CannotTellWhenThreadsAreBlockedOrAddressesAreLost) {
  NEEDS(sampling());
  NEEDS(two_cpus());
  for (const auto& [file, cause] : {std::pair("mostly_blocked.c", "the threads were blocked"),
                                    std::pair("list_walkers.c", "have no recoverable address")}) {
    const Outcome outcome =
        run_hotline({"c2c", "--source", "timer", "--fail-above", "5", "--", build_program(file)});
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.out, HasSubstr("hotline cannot tell, because"));
    EXPECT_THAT(outcome.out, Not(HasSubstr("No contended")));
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

TEST(SoloC2cLive, RecordsAFileThatPerfOpensAndFailsAboveALimit) {
  NEEDS(sampling());
  NEEDS(two_cpus());
  NEEDS(program("perf"));
  const TempDir folder;
  const Outcome recorded = run_hotline({"c2c", "record", "--source", "timer", "--", "-g", "--",
                                        planted_program("atomics.cpp"), "2000", "pinned"},
                                       {folder.path()});
  const Outcome reported =
      run_hotline({"c2c", "report", "--stdio", "-g", "--fail-above", "10"}, {folder.path()});
  EXPECT_THAT(recorded.err, HasSubstr("timer samples"));
  EXPECT_THAT(output_of({"perf", "report", "--stdio", "-s", "sym"}, {folder.path()}),
              ContainsRegex("% +\\[\\.\\] work"));
  EXPECT_EQ(reported.status, 1);
  EXPECT_THAT(reported.out, ContainsRegex("FALSE SHARING .* of sampled time in stats"));
  EXPECT_THAT(reported.out, HasSubstr("run_worker"));
  EXPECT_THAT(reported.out + reported.err, Not(HasSubstr("HITM")));
}

TEST(C2cLive, LookUpsInATableOfConstantsLeaveNoDoubt) {
  NEEDS(sampling());
  const nlohmann::json document = examine({build_program("table_lookups.c")});
  EXPECT_GT(document["samples"], 50);
  EXPECT_LT(document["unresolved_percent"], 5);
}

TEST(C2cLive, SaysThatATargetOnOneCpuCannotContendAndPassesOnItsStatus) {
  NEEDS(sampling());
  const Outcome outcome = run_hotline({"c2c", "--source", "timer", "--fail-above", "0", "--", "sh",
                                       "-c", "$0 200; exit 7", planted_program("one_cpu.c")});
  EXPECT_EQ(outcome.status, 7);
  EXPECT_THAT(outcome.out, HasSubstr("No contended cache lines"));
  EXPECT_THAT(outcome.err, HasSubstr("cannot contend"));
}

TEST(C2cLive, TheTimerTicksAtAboutTwoKilohertzUnlessARateIsGiven) {
  NEEDS(sampling());
  NEEDS(program("perf"));
  const TempDir folder;
  const auto event_with = [&](const Arguments& rate) {
    output_of(Arguments{hotline_program(), "c2c", "record", "--source", "timer"} + rate +
                  Arguments{"--", "true"},
              {folder.path()});
    return output_of({"perf", "evlist", "-F"}, {folder.path()});
  };
  EXPECT_THAT(event_with({}), ContainsRegex("sample_freq=2[01][0-9][0-9]\n"));
  EXPECT_THAT(event_with({"-F", "500"}), HasSubstr("sample_freq=500"));
}

TEST(C2cLive, AQuietRecordingStillWarns) {
  NEEDS(sampling());
  const TempDir folder;
  const Subprocess target({"sleep", "30"});
  const Outcome outcome =
      run_hotline({"c2c", "record", "-q", "-N", "--source", "timer", "--call-graph", "fp", "-p",
                   std::to_string(target.pid()), "--uid", std::to_string(getuid()), "--", "true"},
                  {folder.path()});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, ContainsRegex("^hotline: warning: .* overrides --uid\n"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("wrote")));
}

TEST(SoloC2cLive, TopShowsARunningProcessAndFreezesWhenItEnds) {
  NEEDS(sampling());
  NEEDS(two_cpus());
  NEEDS(program("tmux"));
  const Subprocess target({planted_program("atomics.cpp"), "30000", "pinned"});
  const Terminal terminal({hotline_program(), "c2c", "top", "--source", "timer", "-d", "0.2", "-p",
                           std::to_string(target.pid())});
  ASSERT_TRUE(terminal.shows("FALSE SHARING .* stats +Stats::hits, Stats::misses"));
  target.signal(SIGTERM);
  ASSERT_TRUE(terminal.shows("exited"));
  terminal.press({"Enter", "a"});
  ASSERT_TRUE(terminal.shows("lock"));
  terminal.press({"q", "q", "q"});
  EXPECT_TRUE(terminal.shows("\\[exit 0\\]"));
}

TEST(SoloC2cLive, TopPrintsPlainPagesIntoAPipe) {
  NEEDS(sampling());
  NEEDS(two_cpus());
  const Subprocess top({hotline_program(), "c2c", "top", "--source", "timer", "-d", "0.2", "--",
                        planted_program("one_counter.cpp"), "30000", "pinned"});
  EXPECT_TRUE(eventually([&] { return top.out().find("TRUE SHARING") != std::string::npos; }))
      << top.out();
  EXPECT_THAT(top.out(), Not(HasSubstr("\x1b")));
}

}  // namespace hotline::test::c2c::timer

// `hotline annotate` as text and as JSON.

#include <regex>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "annotate/fixtures.h"
#include "support/programs.h"

namespace hotline::test::annotate::listing_test {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class AnnotateText : public testing::Test {
 protected:
  Outcome annotate(const Arguments& arguments) const {
    return run_hotline(Arguments{"annotate", "-i", recording_} + arguments);
  }
  std::string listing(const Arguments& arguments) const {
    return annotate(Arguments{"--stdio2"} + arguments).out;
  }

  TempDir folder_;
  std::string recording_ = walk_recording(folder_);
};

TEST_F(AnnotateText, Stdio2HasPerfsLayout) {
  EXPECT_EQ(
      std::regex_replace(listing({"walk"}), std::regex("0x[0-9a-f]+\\(%rip"), "DISTANCE(%rip"),
      "Samples: 40 of event 'cpu-clock', 4000 Hz, Event count (approx.): 50000, [percent: "
      "local period]\n"
      "walk() " +
          control_flow_program() + R"(
Percent
              xorl   %eax, %eax
              testq  %rdi, %rdi
            ↓ je     2c
         7:   movq   %rdi, %rcx
 36.00        imulq  %rcx, %rax
 60.00        addq   %rcx, DISTANCE(%rip)  # total
              testb  $0x1, %cl
            ↓ jne    1f
            → callq  step
  4.00  1f:   decq   %rdi
            → js     walk.cold
            ↑ jne    7
            ↑ jb     7
        2c: ← retq
)");
}

TEST_F(AnnotateText, OptionsChooseTheFigures) {
  EXPECT_THAT(listing({"-n", "walk"}),
              AllOf(HasSubstr("\nSamples\n"), ContainsRegex("\n +30 +addq")));
  EXPECT_THAT(listing({"--show-total-period", "-s", "walk"}), ContainsRegex("\n +18000 +imulq"));
  EXPECT_THAT(listing({"--percent-type", "local-hits", "walk"}), ContainsRegex("75.00 +addq"));
  EXPECT_THAT(listing({"--percent-type", "global-period", "walk"}), ContainsRegex("30.00 +addq"));
  EXPECT_THAT(listing({"--percent-type", "global-hits", "walk"}), ContainsRegex("12.00 +imulq"));
  EXPECT_EQ(annotate({"--percent-type", "local"}).status, 2);
}

TEST_F(AnnotateText, OptionsChooseTheText) {
  EXPECT_THAT(listing({"-M", "intel", "walk"}),
              ContainsRegex("add +qword ptr \\[rip \\+ 0x[0-9a-f]+\\], rcx  # total"));
  EXPECT_THAT(listing({"--asm-raw", "walk"}),
              ContainsRegex("[0-9a-f]{4}: ↓ 74 25 +je +0x[0-9a-f]+ <walk\\+0x2c>"));
  EXPECT_THAT(listing({"step"}), AllOf(HasSubstr("→ callq  *%rsi"), HasSubstr("→ callq  puts@plt"),
                                       HasSubstr("(%rip)  # abort@got"), HasSubstr(".byte  0x06")));
  EXPECT_THAT(listing({"walk.cold"}), HasSubstr("→ jmp    walk+0x7"));
  EXPECT_THAT(listing({"walk", "--stdio-color", "always"}),
              ContainsRegex("\x1b\\[31m 60.00.*total\x1b\\[m\n"));
}

TEST_F(AnnotateText, StdioGivesEveryAddressAndIsTheDefaultInAPipe) {
  EXPECT_THAT(annotate({"walk"}).out,
              AllOf(HasSubstr("for cpu-clock (40 samples, percent: local period)"),
                    ContainsRegex("\n    0.00 :   [0-9a-f]+:   xorl"),
                    ContainsRegex("\n   60.00 :   [0-9a-f]+:   addq")));
}

TEST_F(AnnotateText, GoesThroughFunctionsByHeat) {
  RecordingBuilder recording;
  recording.add({.ip = add_walk_samples(recording).address_of("main"), .period = 200'000});
  recording_ = recording.write(folder_ / "three.data");
  EXPECT_THAT(listing({}), ContainsRegex("\nmain\\(\\).*\nwalk\\(\\)"));
  EXPECT_THAT(listing({"--percent-limit", "20"}),
              AllOf(HasSubstr("main()"), Not(HasSubstr("walk()"))));
}

TEST_F(AnnotateText, GroupsStandSideBySide) {
  recording_ = several_events_recording(folder_);
  EXPECT_THAT(listing({"walk"}),
              AllOf(HasSubstr("of events 'anon group { cycles, instructions }'"),
                    ContainsRegex("\n  0.00 100.00 +xorl"), ContainsRegex("\n 60.00   0.00 +addq"),
                    ContainsRegex("event 'page-faults'.*\n100.00 +testq")));
  EXPECT_THAT(listing({"--no-group", "walk"}), HasSubstr("of event 'instructions'"));
  EXPECT_THAT(listing({"--group", "walk"}), ContainsRegex("\n  0.00   0.00 100.00 +testq"));
}

TEST_F(AnnotateText, JsonHasStatisticsFlowAndCosts) {
  const nlohmann::json walk = annotated_function({"-i", recording_, "walk"});
  EXPECT_EQ(walk["statistics"],
            R"({"samples": 40, "instructions": 14, "jumps": 4, "most_jumps_in": 2})"_json);
  const nlohmann::json& instructions = walk["instructions"];
  EXPECT_EQ(instructions[2]["target"]["instruction"], 13);
  EXPECT_EQ(instructions[5]["costs"][0]["percent"], 60);
  EXPECT_EQ(instructions[5]["data"]["name"], "total");
  EXPECT_EQ(instructions[5]["likely_cause"], 4);
  EXPECT_EQ(instructions[8]["costs"][0]["total_samples"], 10);
  EXPECT_FALSE(instructions[10]["target"].contains("instruction"));
}

TEST_F(AnnotateText, PreciseEventsGetNoLikelyCause) {
  RecordingBuilder recording;
  recording.add_event("cycles");
  recording.run.events[0].attr.precise_ip = 2;
  add_walk_samples(recording);
  const nlohmann::json walk =
      annotated_function({"-i", recording.write(folder_ / "precise.data"), "walk"});
  EXPECT_EQ(walk["instructions"][5]["costs"][0]["samples"], 30);
  EXPECT_FALSE(walk["instructions"][5].contains("likely_cause"));
}

TEST_F(AnnotateText, BranchRecordsGiveIpcAndCycles) {
  recording_ = branch_recording(folder_);
  EXPECT_THAT(
      listing({"walk"}),
      AllOf(ContainsRegex("Percent +IPC +Cycle +\\(Average IPC: 0.62, IPC Coverage: 85.7%\\)"),
            ContainsRegex("0.73 +xorl"), ContainsRegex("0.73 +7 +↓ jne"),
            ContainsRegex("0.50 +12 +→ callq"), ContainsRegex("0.67 +4 +↑ jne")));
}

TEST_F(AnnotateText, UnknownAndAmbiguousNamesListCandidates) {
  const Outcome unknown = annotate({"wakl"});
  EXPECT_EQ(unknown.status, 1);
  EXPECT_THAT(unknown.err, ContainsRegex("no function 'wakl'.*the nearest are walk"));

  const std::string ledger = build_program("ledger.cpp");
  recording_ = ledger_recording(folder_, ledger);
  const Outcome ambiguous = annotate({"scale"});
  EXPECT_EQ(ambiguous.status, 1);
  EXPECT_THAT(
      ambiguous.err,
      ContainsRegex(
          "ledger::scale\\(long\\)@0x[0-9a-f]+ in ledger, or ledger::scale\\(double\\)@0x"));
  const size_t start = ambiguous.err.find("ledger::scale(");
  const std::string candidate = ambiguous.err.substr(start, ambiguous.err.find(' ', start) - start);
  EXPECT_THAT(listing({candidate}), HasSubstr("imul"));
  EXPECT_THAT(listing({"_ZN6ledger5scaleEd"}), HasSubstr("mulsd"));
}

TEST_F(AnnotateText, SaysWhereAMissingBinaryWasSought) {
  RecordingBuilder recording;
  recording.map(100, 0x400000, 0x1000, folder_ / "gone");
  recording.add({.ip = 0x400010});
  const Outcome outcome =
      run_hotline({"annotate", "-i", recording.write(folder_ / "gone.data"), "walk"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("searched " + folder_ / "gone"), HasSubstr("--symfs")));
}

TEST_F(AnnotateText, SaysWhereCodeWasSought) {
  RecordingBuilder recording;
  recording.add_thread(100, 100, "walker");
  recording.map_kernel();
  recording.add({.ip = 0xffffffff81000010});
  recording_ = recording.write(folder_ / "kernel.data");
  const std::string names = folder_.write(
      "kallsyms", "ffffffff81000000 T _text\nffffffff81000010 T spin\nffffffff81000100 T _etext\n");
  const Outcome outcome = annotate({"--kallsyms", names, "spin"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, ContainsRegex("cannot annotate spin: .*vmlinux"));
}

}  // namespace hotline::test::annotate::listing_test

// Code that has no CFI, or whose CFI is not the whole truth.

#include "call_graphs/recorded_stacks.h"

namespace hotline::test::odd_frames_test {

using testing::HasSubstr;
using testing::Not;

class OddFrames : public RecordedStacks {
 protected:
  static std::string build(const Arguments& flags = {}) {
    return build_program("stacks/odd_frames.c", {.flags = Arguments{"-O2", "-g"} + flags});
  }

  // The notice about truncation, without its figures.
  static std::string cause_in(const std::string& notices) {
    const size_t start = notices.find("because");
    return start == notices.npos ? "" : notices.substr(start, notices.find('\n', start) - start);
  }
};

TEST_F(OddFrames, TailCallsAreRestoredWhereOnlyOneWayLeads) {
  record({build(), "hops"});
  expect_all("spin", "^_start;.*;main;first_hop;second_hop");
  record({build(), "either"});
  expect_all("spin", "^_start;.*;main");
}

TEST_F(OddFrames, AssemblyIsCrossedByItsInstructions) {
  record({build(), "by_hand"});
  expect_all("spin", "^_start;.*;main;by_hand");
}

TEST_F(OddFrames, AStrippedProgramWithOnlyFramePointersIsWhole) {
  record(
      {build({"-s", "-g0", "-fno-asynchronous-unwind-tables", "-fno-omit-frame-pointer"}), "far"});
  EXPECT_GT(weight_of("__libc_start_main[^;]*;[^;]+(;\\[odd_frames\\]){3}$"), 0.8 * weight_of("."))
      << testing::PrintToString(stacks);
  EXPECT_LT(weight_of("truncated"), 0.03 * weight_of("."));
}

TEST_F(OddFrames, ACallerWhoseFrameIsInAScratchRegisterIsFoundFromItsThunk) {
  NEEDS(file("/usr/lib32/libc.so.6"));
  record({build_program("stacks/scratch_frame.c", {.flags = {"-O2", "-m32"}})});
  expect_all("slow_thunk", "^_start;.*;main;realigning");
}

TEST_F(OddFrames, AFibersOwnRootIsWhole) {
  EXPECT_THAT(record({build(), "fiber"}).err, Not(HasSubstr("truncated")));
  expect_all("spin", "^[^;[]+;fiber");
}

TEST_F(OddFrames, AnUnsortedIndexIsDoneWithout) {
  NEEDS(program("ld.lld"));
  record({build({"-fuse-ld=lld", "-Wl,--section-start=.far=0x2000000"}), "far"});
  expect_all("spin", "^_start;.*;main;far_away");
}

TEST_F(OddFrames, CPythonsTrampolineIsCrossed) {
  std::filesystem::copy_file(build(), folder / "python3.12");
  record({folder / "python3.12", "trampoline"}, {"-g", "--no-runtime"});
  expect_all("spin", "^_start;.*;main;through_trampoline;[^;]+;_PyEval_EvalFrameDefault");
}

TEST_F(OddFrames, RecordAndReportGiveOneCauseAndItsRemedyWorks) {
  const std::string said = cause_in(record({build(), "hopeless"}).err);
  EXPECT_THAT(said, HasSubstr("odd_frames has no unwind information there"));
  EXPECT_THAT(said, HasSubstr(".cfi directives"));
  EXPECT_EQ(cause_in(read_notices), said);
  expect_all("spin", "^\\[truncated\\];hopeless");
  record({build({"-DDESCRIBED"}), "hopeless"});
  expect_all("spin", "^_start;.*;main;hopeless");
}

TEST_F(OddFrames, AFixedCopyThatIsTooSmallSaysToLeaveTheSizeOut) {
  const std::string said = cause_in(record({build(), "huge"}, {"--call-graph", "dwarf,65528"}).err);
  EXPECT_THAT(said, HasSubstr("-g with no size"));
  EXPECT_EQ(cause_in(read_notices), said);
  record({build(), "huge"});
  EXPECT_GT(weight_of("^_start;.*;main;huge;spin$"), 0.5 * weight_of(";spin$"));
}

TEST_F(OddFrames, SamplesInExecveBlameNoLostRecords) {
  NEEDS(kernel_sampling());
  const Outcome outcome = run_hotline(
      {"record", "-N", "-g", "-v", "sh", "-c", "for i in $(seq 200); do /bin/true; done"}, here);
  EXPECT_THAT(outcome.err, Not(HasSubstr("lost")));
  EXPECT_THAT(outcome.err, Not(HasSubstr("outside all known code")));
}

class GoStacks : public RecordedStacks {
 protected:
  void SetUp() override {
    RecordedStacks::SetUp();
    NEEDS(program("go"));
  }

  std::string build(const std::string& link_flags, const std::string& c_flags = "-O2 -g") {
    output_of({"go", "build", "-ldflags=" + link_flags, "-o", folder / "switches",
               source_path("tests/programs/stacks/switches.go")},
              {.environment = {"GOCACHE=" + build_path("go-cache"), "CGO_CFLAGS=" + c_flags}});
    return folder / "switches";
  }
};

TEST_F(GoStacks, AreWholeAcrossSwitchesWithInlinedFunctionsStrippedOrNot) {
  for (const std::string link_flags : {"", "-s -w"}) {
    SCOPED_TRACE(link_flags);
    record({build(link_flags)});
    const std::string main = "^runtime.goexit[^;]*;runtime.main;main.main;";
    EXPECT_GT(weight_of(main + "main.pure;main.mix$"), 10);
    EXPECT_GT(
        weight_of(main +
                  "main.throughC;[^;]+;runtime.cgocall;(runtime.asmcgocall[^;]*;){1,2}[^;]+$"),
        50);
    EXPECT_GT(weight_of(main + ".*runtime.mallocgc;.*runtime.systemstack"), 0);
    EXPECT_EQ(weight_of("runtime.newproc[^;]*;runtime.systemstack[^;]*;runtime.gc"), 0);
    EXPECT_LT(weight_of("truncated"), 0.03 * weight_of("."));
  }
}

TEST_F(GoStacks, BehindCThatTakesTheFramePointerTheRemedyWorks) {
  EXPECT_THAT(record({build("", "-O2 -g -DCROWDED")}).err, HasSubstr("-fno-omit-frame-pointer"));
  record({build("", "-O2 -g -DCROWDED -fno-omit-frame-pointer")});
  expect_all("in_c", "main.main;main.throughC;.*");
}

}  // namespace hotline::test::odd_frames_test

// Stacks that are deeper than any copy, and more threads than hotline can keep up with.

#include <list>

#include "call_graphs/recorded_stacks.h"

namespace hotline::test::deep_stacks_test {

using testing::HasSubstr;
using testing::Not;

class SoloDeepStacks : public RecordedStacks {
 protected:
  // Each stack in a leaf must be the one that the program says it has, or the inner end of it.
  void expect_no_wrong_frame(const Arguments& scenes, const Arguments& options = {"-g"}) {
    SCOPED_TRACE(testing::PrintToString(scenes));
    const std::string truths = record(Arguments{build_program(source)} + scenes, options).out;
    int checked = 0;
    for (const auto& [stack, weight] : stacks) {
      const size_t leaf = stack.find(";leaf");
      if (leaf == stack.npos) continue;
      const size_t start =
          stack.starts_with("[truncated]") ? stack.find(';') : stack.find(";main;");
      const std::string shown = stack.substr(start + 1, leaf + 5 - start);
      EXPECT_THAT(truths, HasSubstr(shown + "\n")) << weight << " samples";
      ++checked;
    }
    EXPECT_GT(checked, 0);
  }

  std::string source = "stacks/recursion.c";
};

TEST_F(SoloDeepStacks, FarBeyondTheLargestCopyAreWhole) {
  expect_no_wrong_frame({"1", "different", "1000", "1500"});
  // The share depends on how soon the live stack is read, and a sanitized recorder lags.
  NEEDS(no_sanitizer());
  EXPECT_LT(weight_of("truncated"), 0.15 * weight_of("."));
}

TEST_F(SoloDeepStacks, ThatChangeHaveNoWrongFrame) {
  for (const std::string phase : {"50", "2000", "100000"}) {
    expect_no_wrong_frame({"4", "different", phase, "600"});
    EXPECT_GT(weight_of("^_start;.*;leaf3"), 0.7 * weight_of(";leaf3"));
  }
  // The live stack must be read while its scene lasts, and a sanitized recorder comes too late.
  NEEDS(no_sanitizer());
  EXPECT_GT(weight_of("^_start;.*;leaf0"), 0);
}

TEST_F(SoloDeepStacks, AreNotJoinedToFramesThatHaveReturned) {
  for (const std::string phase : {"50", "3000", "100000"}) {
    expect_no_wrong_frame({"3", "far", phase, "600"});
  }
}

TEST_F(SoloDeepStacks, WithEqualFramesUnderOtherCallersHaveNoWrongFrame) {
  for (const std::string phase : {"50", "3000", "20000", "150000"}) {
    expect_no_wrong_frame({"2", "twins", phase, "600"});
  }
}

TEST_F(SoloDeepStacks, WithEqualFramesAreToldApartByTheirLocals) {
  source = "stacks/stamped_twins.c";
  for (const std::string phase : {"50", "3000", "150000"}) {
    expect_no_wrong_frame({"abc", "180", phase, "600"});
    expect_no_wrong_frame({"abc", "30", phase, "1200"});
  }
  NEEDS(no_sanitizer());
  EXPECT_GT(weight_of("^_start;.*;leaf[01]"), 0.5 * weight_of(";leaf[01]"));
}

TEST_F(SoloDeepStacks, WhoseLocalsMisleadOnlyLaterHaveNoWrongFrame) {
  source = "stacks/stamped_twins.c";
  for (const std::string phase : {"50", "3000", "20000", "150000"}) {
    expect_no_wrong_frame({"abb", "180", phase, "600"});
  }
}

TEST_F(SoloDeepStacks, ThatStayCutAreSampledDenselyAndKeepTheirShare) {
  const std::string shallow = build_program("stacks/crowd.c", {.flags = {"-O2", "-pthread"}});
  const Outcome outcome =
      record({"sh", "-c", build_program(source) + " 2 twins 1000 1000; " + shallow + " 1 1000"},
             {"-g", "-e", "cpu-clock"});
  EXPECT_NEAR(weight_of(";leaf") / weight_of(";(leaf|heavy|light)"), 0.5, 0.05);
  EXPECT_THAT(outcome.err, HasSubstr("Hz while some were deeper than any copy"));
}

TEST_F(SoloDeepStacks, LowerTheRateOfShallowOnesOnlyForAMoment) {
  NEEDS(no_sanitizer());
  const std::string shallow = build_program("stacks/crowd.c", {.flags = {"-O2", "-pthread"}});
  const std::string script = build_program(source) + " 1 any 1000 700; " + shallow + " 1 1400";
  const Outcome outcome = record({"sh", "-c", script}, {"-g", "-v", "-e", "cpu-clock"});
  EXPECT_NEAR(weight_of(";leaf0") / weight_of(";(leaf0|heavy|light)"), 0.33, 0.05);
  EXPECT_THAT(outcome.err, testing::ContainsRegex(" 1?[0-9]% of stacks came among deep ones"));
}

TEST_F(SoloDeepStacks, WeighAsMuchAsShallowOnes) {
  const std::string shallow = build_program("stacks/crowd.c", {.flags = {"-O2", "-pthread"}});
  const Outcome outcome = record(
      {"sh", "-c", shallow + " 1 500; " + build_program("stacks/recursion.c") + " 1 any 1000 500"});
  EXPECT_NEAR(weight_of(";leaf0") / weight_of(";(leaf0|heavy|light)"), 0.5, 0.1);
  EXPECT_THAT(outcome.err, HasSubstr("of stacks are deep, and were sampled at the lower rate"));
}

TEST_F(SoloDeepStacks, FrequentSwitchesLowerTheRateAndNotTheShare) {
  const std::string program = build_program("stacks/ping_pong.c", {.flags = {"-O2", "-pthread"}});
  EXPECT_THAT(record({"taskset", "-c", "0", program, "1500"}).err,
              HasSubstr("threads switch so often"));
  // The switches themselves are in the kernel, and take a part of the second half.
  EXPECT_NEAR(weight_of(";turns") / weight_of(";calm"), 0.8, 0.3);
}

class SoloCrowd : public RecordedStacks {
 protected:
  void SetUp() override {
    NEEDS(unprivileged_sampling());
    here.unprivileged = true;
    std::filesystem::copy_file(build_program("stacks/crowd.c", {.flags = {"-O2", "-pthread"}}),
                               crowd);
  }

  const std::string crowd = folder / "crowd";
};

TEST_F(SoloCrowd, AThousandRunnableThreadsLoseNothing) {
  EXPECT_THAT(record({crowd, "1000", "3000"}).err, Not(HasSubstr("lost")));
  EXPECT_NEAR(weight_of(";heavy") / weight_of(";(heavy|light)"), 0.75, 0.15);
  EXPECT_EQ(weight_of(";work;heavy$"), weight_of(";heavy$"));
  // Folded weights count samples at the whole rate, of which one CPU alone would give 12,000.
  EXPECT_GT(weight_of("."), 8000);
}

TEST_F(SoloCrowd, SeveralRecordersAtOnceAllWork) {
  for (const std::string limit : {"--memlock=65536", "--memlock=8388608"}) {
    std::list<Subprocess> recorders;
    for (const std::string file : {"1", "2", "3", "4"}) {
      recorders.emplace_back(Arguments{"prlimit", limit, hotline_program(), "record", "-N", "-g",
                                       "-o", file, crowd, "1", "800"},
                             here);
    }
    for (Subprocess& recorder : recorders) EXPECT_EQ(recorder.wait().status, 0) << recorder.err();
    for (const std::string file : {"1", "2", "3", "4"}) {
      EXPECT_THAT(output_of({hotline_program(), "export", "--format", "folded", "-i", file}, here),
                  HasSubstr(";work;heavy "));
    }
  }
}

}  // namespace hotline::test::deep_stacks_test

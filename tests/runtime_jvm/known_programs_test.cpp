// Java programs whose stacks are known by construction.

#include <regex>

#include <gmock/gmock.h>

#include "runtime_jvm/java_profile.h"

namespace hotline::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class KnownJava : public testing::TestWithParam<Jdk> {
 protected:
  void SetUp() override {
    NEEDS(sampling());
    NEEDS(no_sanitizer());
    NEEDS(file(debian_jdk() / "javac"));
    NEEDS(file(GetParam() / "java"));
  }

  static JavaProfile profile_of(const Arguments& arguments, const Arguments& options = {"-g"}) {
    return JavaProfile(options + Arguments{"--"} + GetParam().java(arguments));
  }
};

INSTANTIATE_TEST_SUITE_P(Installed, KnownJava, testing::Values(debian_jdk()), name_of_jdk);
INSTANTIATE_TEST_SUITE_P(SlowNewer, KnownJava, testing::Values(conda_jdk(21), conda_jdk(25)),
                         name_of_jdk);

class RarerJava : public KnownJava {};

INSTANTIATE_TEST_SUITE_P(SlowAll, RarerJava,
                         testing::Values(debian_jdk(), conda_jdk(21), conda_jdk(25)), name_of_jdk);

// The methods of TwoPaths in it are a start of one of its two paths, or make one of its lambdas.
bool is_on_one_path(const ShownStack& stack) {
  static const std::regex path(
      R"(main;(<init>;|runFor;(take;((left;(leftInner;(leftLeaf;)?)?)|(right;(rightInner;(rightLeaf;)?)?))?)?)?)");
  std::string methods;
  for (const ShownFrame& frame : stack.frames) {
    if (frame.name.starts_with("TwoPaths"))
      methods += frame.name.substr(frame.name.rfind('.') + 1) + ";";
  }
  return std::regex_match(methods, path);
}

void expect_two_paths(const JavaProfile& profile) {
  ASSERT_GT(profile.weight_with("TwoPaths.left"), 0) << profile.messages;
  const auto is_impossible = [](const ShownStack& one) {
    return !one.is_cut() && !is_on_one_path(one);
  };
  EXPECT_LT(profile.percent_among("TwoPaths", is_impossible), 0.1);
  EXPECT_GT(profile.percent_starting("TwoPaths", "TwoPaths.main"), 99);
  const double on_paths =
      profile.weight_with("TwoPaths.left") + profile.weight_with("TwoPaths.right");
  EXPECT_GT(on_paths, 0.8 * profile.weight_with("TwoPaths.runFor"));
}

TEST_P(KnownJava, CompiledStacksAreWholeAndHaveInlinedLoops) {
  const JavaProfile profile = profile_of({"TwoPaths", "1"});
  expect_two_paths(profile);
  EXPECT_THAT(profile.messages, Not(HasSubstr("PreserveFramePointer")));
  EXPECT_THAT(profile.messages, Not(HasSubstr("perf-")));
}

TEST_P(KnownJava, SharesAreWithinThreePoints) {
  const JavaProfile profile = profile_of({"-Xbatch", "TwoPaths", "2"}, {"-g", "-F", "4000"});
  const double left = profile.weight_with("TwoPaths.left");
  EXPECT_NEAR(100 * left / (left + profile.weight_with("TwoPaths.right")), 75, 3);
}

TEST_P(KnownJava, TinyCompiledCallsKeepTheirCallers) {
  const JavaProfile profile = profile_of({"-XX:-Inline", "TwoPaths", "1"});
  expect_two_paths(profile);
  EXPECT_GT(profile.weight_with("TwoPaths.leftLeaf"), 0);
}

TEST_P(KnownJava, TinyInterpretedCallsKeepTheirCallersAndLines) {
  const JavaProfile profile = profile_of({"-Xint", "TwoPaths", "1"});
  expect_two_paths(profile);
  EXPECT_EQ(profile.percent_among(
                "TwoPaths.leftLeaf",
                [](const ShownStack& stack) {
                  const auto leaf =
                      std::ranges::find(stack.frames, "TwoPaths.leftLeaf", &ShownFrame::name);
                  return leaf->file == "TwoPaths.java" && leaf->line == 11 &&
                         (stack.is_cut() || (leaf[-1].line == 15 && leaf[-2].line == 19));
                }),
            100);
}

// Every call passes through an adapter, one way or the other.
TEST_P(KnownJava, CallsBetweenTheInterpreterAndCompiledCodeKeepTheirCallers) {
  const JavaProfile profile = profile_of(
      {"-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,TwoPaths::*Inner", "TwoPaths", "1"});
  expect_two_paths(profile);
  EXPECT_GT(profile.weight_with("I2C/C2I adapters"), 0);
}

TEST_P(RarerJava, FullDebugInformationShowsEveryInlinedMethod) {
  const JavaProfile profile = profile_of(
      {"-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints", "-Xbatch", "TwoPaths", "1"});
  expect_two_paths(profile);
  EXPECT_GT(profile.weight_with("TwoPaths.leftInner"), profile.weight_with("TwoPaths.left") / 2);
}

TEST_P(KnownJava, NativeCodeIsShownUnderItsMethod) {
  const JavaProfile profile = profile_of({"Scenes", "compress", "0.5"});
  EXPECT_GT(profile.percent_starting(";Java_java_util_zip_Deflater_deflateBytesBytes;",
                                     "Scenes.main;Scenes.compress;java.util.zip.Deflater.deflate;"),
            99);
  EXPECT_EQ(profile.percent_among("Deflater.deflate;",
                                  [](const ShownStack& stack) {
                                    return std::ranges::count(stack.frames,
                                                              "java/util/zip/Deflater.java",
                                                              &ShownFrame::file) > 0;
                                  }),
            100);
}

TEST_P(RarerJava, AnIntrinsicHasItsNameAndItsCallers) {
  const JavaProfile profile = profile_of({"Scenes", "copy", "0.7"});
  EXPECT_GT(profile.percent_starting(";jlong_disjoint_arraycopy", "Scenes.main;Scenes.copy;"), 95);
}

TEST_P(RarerJava, TheWorkOfTheJvmStaysInView) {
  const JavaProfile profile = profile_of({"Scenes", "raise", "0.7"});
  EXPECT_GT(
      profile.percent_starting("JVM_FillInStackTrace", "Scenes.main;Scenes.raise;Scenes.fail;"),
      90);
  EXPECT_GT(profile.weight_with("CompileBroker::compiler_thread_loop"), 0);
  EXPECT_EQ(profile.percent_among(
                "Scenes.main",
                [](const ShownStack& one) { return one.has("JavaCalls::call_helper;Scenes"); }),
            0);
}

// Between two frames, rbp is whatever the compiled caller left in it: here, the frame of main.
TEST_P(RarerJava, AnExceptionOnItsWayOutOfTheInterpreterKeepsItsCatcher) {
  const JavaProfile profile =
      profile_of({"-Xbatch", "-XX:TieredStopAtLevel=1", "-XX:-StackTraceInThrowable",
                  "-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,Scenes::fail", "Scenes",
                  "raise", "1"},
                 {"-g", "-F", "15000"});
  EXPECT_GT(profile.weight_with("Scenes.raise;SharedRuntime::exception_handler_for_return_address"),
            0);
  EXPECT_EQ(profile.weight_with("Scenes.main;SharedRuntime::exception_handler_for_return_address"),
            0);
}

TEST_P(RarerJava, DeoptimisedFramesKeepTheirInlinedMethods) {
  const JavaProfile profile =
      profile_of({"-Xbatch", "-XX:TieredStopAtLevel=1", "Scenes", "deoptimise", "1"});
  EXPECT_GT(profile.percent_starting("Scenes.spin",
                                     "Scenes.main;Scenes.deoptimise;Scenes.drawOnce;Scenes$Shape."
                                     "draw;Scenes.afterLoading;Scenes.spin"),
            98);
}

TEST_P(KnownJava, AStackDeeperThanItsCopyIsCompletedExactly) {
  const JavaProfile profile = profile_of({"Scenes", "recurse", "1.5"}, {"-g", "-F", "250"});
  EXPECT_GT(profile.percent_starting("Scenes.spin", "Scenes.main"), 50);
  EXPECT_EQ(profile.percent_among("Scenes.spin",
                                  [](const ShownStack& stack) {
                                    return stack.is_cut() ||
                                           std::ranges::count(stack.frames, "Scenes.recurse",
                                                              &ShownFrame::name) == 1501;
                                  }),
            100);
}

TEST_P(KnownJava, ClassesThatAreUnloadedNeverGetTheNamesOfTheirSuccessors) {
  const JavaProfile profile = profile_of({"-Xbatch", "-Xmx32m", "Reloads", "2"});
  const auto mixes_classes = [](const ShownStack& one) {
    // The JVM has a class of its own called Events.
    return (one.has("$Even") || one.has("runEven")) && one.has("Odd");
  };
  EXPECT_GT(profile.weight_with("Reloads.main;Reloads.run"), 0);
  EXPECT_EQ(profile.weight_of(mixes_classes), 0);
  EXPECT_THAT(profile.messages, HasSubstr("[unread Java code]"));
}

TEST_P(KnownJava, CodeThatPushesInMidMethodKeepsItsCaller) {
  const JavaProfile profile = profile_of({"-Xbatch", "Compares"});
  EXPECT_GT(profile.percent_starting("java.util.TreeMap", "Compares.main"), 98) << profile.messages;
}

TEST_P(KnownJava, WithoutStacksCompiledMethodsAreNamed) {
  const TempDir folder;
  output_of(Arguments{hotline_program(), "record", "-N", "-e", "cpu-clock", "--"} +
                GetParam().java({"TwoPaths", "1"}),
            {folder.path()});
  const std::string report = output_of(
      {hotline_program(), "report", "--stdio", "--no-children", "-g", "none", "-s", "sym"},
      {folder.path()});
  EXPECT_THAT(report, testing::ContainsRegex("TwoPaths.left *\n.*TwoPaths.right *\n"));
}

TEST_P(KnownJava, AChainOfFramePointersEndsWhereItWouldSkipACaller) {
  const JavaProfile profile =
      profile_of({"-XX:-Inline", "-Xbatch", "TwoPaths", "1"}, {"--call-graph", "fp"});
  EXPECT_EQ(profile.percent_starting("TwoPaths.leftLeaf", "[truncated];TwoPaths.leftLeaf"), 100);
  EXPECT_THAT(profile.messages, HasSubstr("use -g"));
}

class VirtualThreads : public KnownJava {};

INSTANTIATE_TEST_SUITE_P(SlowNewer, VirtualThreads, testing::Values(conda_jdk(21), conda_jdk(25)),
                         name_of_jdk);

TEST_P(VirtualThreads, AVirtualThreadIsWholeOrSaysWhyNot) {
  const JavaProfile profile = profile_of({"Scenes", "virtual", "1"});
  EXPECT_GT(
      profile.percent_among("Scenes.yieldAt;Scenes.spin",
                            [](const ShownStack& stack) {
                              return stack.text().starts_with("[truncated];[virtual thread];") ||
                                     (stack.has("ForkJoinWorkerThread.run;") &&
                                      stack.has("Scenes.lambda$virtualThreads"));
                            }),
      99);
  EXPECT_THAT(profile.messages, HasSubstr("virtual threads"));
}

}  // namespace
}  // namespace hotline::test

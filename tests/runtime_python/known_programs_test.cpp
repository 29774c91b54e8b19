// Scripts whose answers are known by construction, or from Python's own tracing, in each version.

#include <regex>
#include <set>
#include <sstream>

#include <fmt/format.h>

#include "base/string_tools.h"
#include "runtime_python/python_profile.h"

namespace hotline::test::python_known_programs_test {

class KnownPython : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    NEEDS(sampling());
    NEEDS(file(python()));
  }

  static std::string python() {
    return GetParam() == "3.11" ? debian_python() : conda_python(GetParam());
  }

  PythonProfile profile(const std::string& script, const std::string& argument,
                        const Arguments& options = {}) {
    outcome_ = record_python(folder_, options, {python(), python_script(script), argument});
    EXPECT_EQ(outcome_.status, 0) << outcome_;
    return PythonProfile(folder_ / "perf.data");
  }

  TempDir folder_;
  Outcome outcome_;
};

std::string name_of_version(const testing::TestParamInfo<std::string>& version) {
  return std::regex_replace(version.param, std::regex("\\."), "_");
}

INSTANTIATE_TEST_SUITE_P(SoloDebian, KnownPython, testing::Values("3.11"), name_of_version);
INSTANTIATE_TEST_SUITE_P(SlowNewer, KnownPython,
                         testing::Values("3.12", "3.13", "3.14", "3.14t", "3.15"), name_of_version);

// Chance alone moves a share by 0.6 points in a run of this length.
TEST_P(KnownPython, TinyCallsKeepToTheirPathsAndShares) {
  const PythonProfile stacks = profile("two_paths", "8", {"-F", "997"});
  double tiny_seconds = 0;
  double plain_seconds = 0;
  std::istringstream(outcome_.out) >> tiny_seconds >> plain_seconds;
  const double tiny = stacks.share(";tiny:");
  const double both = tiny + stacks.share(";plain:");
  EXPECT_GT(both, 90);
  EXPECT_NEAR(100 * tiny / both, 100 * tiny_seconds / (tiny_seconds + plain_seconds), 3);
  // What follows Python's frames is the kernel's, in an interrupt.
  const double possible = stacks.share(
      R"(^<module>:\d+;main:\d+;(plain:\d+|tiny:\d+|tiny:3[24];a1:\d+(;a2:\d+(;a3:\d+)?)?)"
      R"(|tiny:33;b1:\d+(;b2:\d+(;b3:\d+)?)?)(;[^:]*)?$)");
  EXPECT_LT(stacks.share(";(plain|tiny|[ab][123]):") - possible, 0.5);
  const double in_a = stacks.share(";a1:");
  EXPECT_NEAR(100 * in_a / (in_a + stacks.share(";b1:")), 66.7, 5);
}

TEST_P(KnownPython, GeneratorsAndCoroutinesHaveTheCallersThatPythonTraces) {
  const std::string traced = output_of({python(), python_script("library_work"), "calls"});
  const std::vector<std::string_view> lines = split(traced, '\n');
  const std::set<std::string, std::less<>> calls(lines.begin(), lines.end());
  const PythonProfile stacks = profile("library_work", "3");
  const auto has_untraced_call = [&](const std::string& stack) {
    const size_t start = stack.find(";work:");
    // Tracing misses lazy imports, and the moment in which a generator is made.
    if (start == stack.npos || stack.find("<module>", start) != stack.npos) return false;
    std::string_view caller;
    for (const std::string_view frame : split(std::string_view(stack).substr(start), ';')) {
      if (frame.find(':') == frame.npos) continue;
      const std::string call = fmt::format("{};{}", caller, frame.substr(0, frame.rfind(':')));
      if (!caller.empty() && !calls.contains(call) && !call.starts_with("_GeneratorContext"))
        return true;
      caller = frame;
    }
    return false;
  };
  EXPECT_GT(stacks.share(";work:"), 75);
  EXPECT_LT(stacks.share(has_untraced_call), 1);
  EXPECT_GT(stacks.share(R"(;work:.*;Handle._run:\d+;consume:)"), 2);
  // Free-threaded builds do not use a generator's memory again soon enough for brief ones to be
  // read.
  EXPECT_GT(
      stacks.share(GetParam().ends_with('t') ? R"(;walk:\d+;iter_child_nodes:)"
                                             : R"(;walk:\d+;iter_child_nodes:\d+;iter_fields:)"),
      0.5);
  EXPECT_EQ(stacks.share("^(produce|consume|walk|iter_)"), 0);
}

TEST_P(KnownPython, LongNativeCallsAreUnderTheirLines) {
  const PythonProfile stacks = profile("native_calls", "compress");
  const auto under = [&](const char* line, const char* native) {
    return stacks.share(fmt::format("compress:{};{}", line_marked("native_calls", line), native));
  };
  EXPECT_GT(under("compress", "deflate"), 0.85 * under("compress", "?"));
  EXPECT_GT(under("compress", "deflate"), 15);
  EXPECT_GT(under("decompress", "inflate"), 3);
  EXPECT_EQ(under("compress", "inflate") + under("decompress", "deflate"), 0);
}

TEST_P(KnownPython, BriefNativeCallsAreUnderNoOtherLine) {
  NEEDS(no_sanitizer());
  const PythonProfile stacks = profile("native_calls", "checksums");
  for (const char* call : {"crc32", "adler32"}) {
    const double right =
        stacks.share(fmt::format("checksums:{};{}", line_marked("native_calls", call), call));
    EXPECT_GT(right, 1) << call;
    EXPECT_NEAR(stacks.share(fmt::format(R"(checksums:\d+;{})", call)), right, 0.3) << call;
  }
}

TEST_P(KnownPython, FiftyThreadsHaveTheirOwnStacks) {
  const PythonProfile stacks = profile("workers", "threads");
  const double heavy = stacks.share(R"(^Thread._bootstrap:.*;heavy:\d+;spin:)");
  const double light = stacks.share(R"(^Thread._bootstrap:.*;light:\d+;spin:)");
  EXPECT_GT(heavy + light, 70);
  EXPECT_NEAR(100 * heavy / (heavy + light), 75, 7);
}

TEST_P(KnownPython, ForkedAndLaunchedChildrenAreRead) {
  NEEDS(no_sanitizer());
  const PythonProfile stacks = profile("workers", "children");
  EXPECT_GT(stacks.share(R"(;children:.*;forked:\d+;spin:)"), 33);
  EXPECT_GT(stacks.share(R"(^<module>:\d+;launched:\d+;spin:)"), 33);
}

TEST_P(KnownPython, CpuTimeDoesNotGoToTheLineThatWaits) {
  const PythonProfile stacks = profile("workers", "serve");
  EXPECT_GT(stacks.share(R"(;serve:\d+;spin:)"), 0.85 * stacks.share(";serve:"));
}

TEST_P(KnownPython, WaitsAreAtTheirLines) {
  const PythonProfile stacks = profile("workers", "naps", {"--wall"});
  const auto at = [&](const char* line) {
    return stacks.share(fmt::format(";naps:{};.*nanosleep", line_marked("workers", line)));
  };
  EXPECT_GT(at("long"), 35);
  EXPECT_NEAR(at("short") / at("long"), 1.0 / 3, 0.05);
  // On a busy host brief sleeps overrun by half, so the script times them.
  constexpr double long_seconds = 0.9;
  EXPECT_NEAR(at("brief") / at("long"), std::stod(outcome_.out) / long_seconds, 0.15);
}

TEST_P(KnownPython, ADeepRecursionIsWhole) {
  const auto is_whole = [](const std::string& stack) {
    return stack.starts_with("<module>") && std::ranges::count(stack, ':') == 3004 &&
           stack.find(";spin:") != stack.npos;
  };
  EXPECT_GT(profile("workers", "deep", {"-F", "100"}).share(is_whole), 70);
}

TEST_P(KnownPython, TheCollectorHasAFrame) {
  const PythonProfile stacks = profile("workers", "collect");
  // Without the GIL, nothing says which thread collects.
  EXPECT_EQ(stacks.share(R"(;collect:\d+;\[garbage collection\])") > 50,
            !GetParam().ends_with('t'));
  EXPECT_GT(stacks.share(";collect:"), 50);
  EXPECT_LT(stacks.share(R"(;spin:\d+;\[garbage collection\])"), 1);
}

TEST(SlowNumPy, CallsAreUnderTheirLines) {
  NEEDS(sampling());
  NEEDS(file(conda_python("3.13")));
  for (const auto& [size, least] : {std::pair("long-numpy", 30), std::pair("brief-numpy", 8)}) {
    const TempDir folder;
    ASSERT_EQ(record_python(folder, {}, {conda_python("3.13"), python_script("native_calls"), size})
                  .status,
              0);
    const PythonProfile stacks(folder / "perf.data");
    for (const char* call : {"sin", "cos"}) {
      const auto under = [&](const std::string& line) {
        return stacks.share(fmt::format("trigonometry:{};ufunc.*DOUBLE_{}", line, call));
      };
      const double right = under(std::to_string(line_marked("native_calls", call)));
      EXPECT_GT(right, least) << size << call;
      EXPECT_NEAR(under("\\d+"), right, 0.3) << size << call;
    }
  }
}

}  // namespace hotline::test::python_known_programs_test

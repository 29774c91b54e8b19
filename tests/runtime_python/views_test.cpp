// Python's functions in each command, and wherever Python runs.

#include <filesystem>

#include <fmt/format.h>

#include "base/file.h"
#include "runtime_python/python_profile.h"
#include "support/terminal.h"

namespace hotline::test::python_views_test {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class PythonViews : public testing::Test {
 protected:
  void SetUp() override { NEEDS(sampling()); }

  // Any user can read this copy, and a test may change it.
  std::string script_ = "workers.py";
  Arguments command(const std::string& work, const std::string& python = debian_python()) {
    script_ = folder_.write("workers.py", *read_file(python_script("workers")));
    std::filesystem::permissions(script_, std::filesystem::perms(0644));
    std::filesystem::last_write_time(script_,
                                     std::filesystem::last_write_time(python_script("workers")));
    return {python, script_, work};
  }

  void record(const Arguments& target, const Arguments& options = {}, bool unprivileged = false) {
    const Outcome outcome = record_python(folder_, options, target, unprivileged);
    ASSERT_EQ(outcome.status, 0) << outcome;
  }

  std::string shown_by(const Arguments& arguments) const {
    const Outcome outcome = run_hotline(arguments + Arguments{"-f", "-i", recording_});
    EXPECT_EQ(outcome.status, 0) << outcome;
    return outcome.out + outcome.err;
  }

  double spinning() const { return PythonProfile(recording_).share(R"(;launched:\d+;spin:)"); }

  TempDir folder_;
  std::string recording_ = folder_ / "perf.data";
};

const std::string most = " ([6-9][0-9]|100)\\.[0-9]+% ";

TEST_F(PythonViews, ARecordingHoldsTheNamesForEveryCommand) {
  record(command("launched"));
  std::filesystem::remove(script_);
  EXPECT_THAT(shown_by({"report", "--stdio", "--no-children", "-s", "dso,function"}),
              ContainsRegex(most + " +\\[Python\\] +\\[\\.\\] spin"));
  EXPECT_THAT(shown_by({"report", "--stdio", "--no-children", "-s", "srcline"}),
              ContainsRegex("% +workers.py:1[34]"));
  EXPECT_THAT(shown_by({"export", "--format", "folded", "-o", "-"}), HasSubstr(";launched;spin "));
  shown_by({"export", "--format", "firefox", "-o", folder_ / "firefox.json"});
  EXPECT_THAT(folder_.read("firefox.json"), HasSubstr("\"launched\""));
  EXPECT_THAT(output_of({hotline_program(), "diff", "--stdio", recording_, recording_}),
              ContainsRegex("\\[Python\\].* spin"));
}

TEST_F(PythonViews, NoRuntimeGivesTheInterpreterAsPerfDoes) {
  NEEDS(program("perf"));
  record(command("launched"));
  const Arguments fields{"-F", "ip,dso", "--no-inline"};
  const std::string ours = shown_by(Arguments{"script", "--no-runtime"} + fields);
  // By default perf shows 127 frames, and Python's imports can go deeper.
  const Outcome perfs =
      run(Arguments{"perf", "script", "--max-stack", "1024", "-i", recording_} + fields);
  EXPECT_THAT(ours, HasSubstr(base_name(debian_python())));
  EXPECT_THAT(ours + perfs.out, Not(HasSubstr("[Python]")));
  EXPECT_EQ(perfs.err, "");
  EXPECT_EQ(std::ranges::count(ours, '\t'), std::ranges::count(perfs.out, '\t'));

  record(command("launched"), {"--no-runtime"});
  EXPECT_THAT(shown_by({"report", "--stdio"}), Not(ContainsRegex("Python\\]|Children")));
}

TEST_F(PythonViews, TheSourceHasEachLinesCostUntilItChanges) {
  record(command("launched"));
  const std::string listing = shown_by({"annotate", "--stdio", "launched"});
  EXPECT_THAT(listing,
              ContainsRegex("(9[0-9]|100)\\.[0-9]+ +0\\.[0-9]+ \\| +[0-9]+ +spin\\(0.7\\)"));
  EXPECT_THAT(listing, Not(HasSubstr("may not match")));
  folder_.write("workers.py", "\n" + folder_.read("workers.py"));
  EXPECT_THAT(shown_by({"annotate", "--stdio", "spin"}), HasSubstr("has been written since"));
}

TEST_F(PythonViews, EveryWayOfSamplingNamesTheFunction) {
  for (const Arguments& options : {Arguments{"-e", "cpu-clock"}, Arguments{"--call-graph", "fp"},
                                   Arguments{"-g", "--keep-stacks"}, Arguments{"-z"}}) {
    record(command("grüße_世界"), options);
    EXPECT_THAT(shown_by({"report", "--stdio", "--no-children", "-g", "none", "-s", "sym"}),
                ContainsRegex(most + " +\\[\\.\\] spin"))
        << options.front();
  }
  EXPECT_GT(PythonProfile(recording_).share(";grüße_世界:"), 60);
}

TEST_F(PythonViews, AnyUserReadsAVirtualEnvironment) {
  NEEDS(unprivileged_sampling());
  output_of({debian_python(), "-m", "venv", "--without-pip", "--copies", folder_ / "venv"});
  record(command("launched", folder_ / "venv/bin/python"), {}, true);
  EXPECT_GT(spinning(), 60);
}

TEST_F(PythonViews, ThreadsInAContainerAreRead) {
  NEEDS(namespaces());
  record(Arguments{"unshare", "--pid", "--fork", "--mount-proc"} + command("threads"), {"-g"});
  EXPECT_GT(PythonProfile(recording_).share(R"(;(heavy|light):\d+;spin:)"), 60);
}

TEST_F(PythonViews, ABuildThatIsNotKnownKeepsItsNativeNames) {
  const std::string source =
      folder_.write("python.c",
                    "const unsigned long Py_Version = 0x031000f0;\n"
                    "__attribute__((section(\".PyRuntime\"))) long _PyRuntime = 1;\n"
                    "long PyCode_Type;\n"
                    "int main() { for (volatile int i = 0; i < 200000000; ++i); }");
  output_of({"gcc", source, "-o", folder_ / "python3"});
  EXPECT_THAT(record_python(folder_, {}, {folder_ / "python3"}).err,
              HasSubstr("have no names: it is Python 3.16, and hotline reads 3.11 to 3.15"));
  EXPECT_GT(PythonProfile(recording_).share(";main"), 60);
}

TEST_F(PythonViews, LocksNamesTheGil) {
  NEEDS(no_sanitizer());
  const std::string text =
      output_of(Arguments{hotline_program(), "locks", "--stdio", "--"} + command("threads"));
  EXPECT_THAT(text, ContainsRegex("1\\. the GIL [^\n]*\n +Waiting +[0-9.]+% +spin +workers.py:"));
}

TEST_F(PythonViews, TopAttachesAndShowsSourceOrTheInterpreter) {
  const Subprocess target(command("forever"));
  ASSERT_TRUE(eventually([&] { return !target.out().empty(); }));
  const Terminal top({hotline_program(), "top", "-p", std::to_string(target.pid())});
  ASSERT_TRUE(top.shows(most + ".*\\[Python\\] .* spin"));
  top.press({"Home", "Enter"});
  ASSERT_TRUE(top.shows("[0-9] │ +13 (▸)? +for _ in range\\(2000\\):"));
  top.press({"q", "g"});
  ASSERT_TRUE(top.shows("^ *forever"));
  top.press({"q", "R"});
  ASSERT_TRUE(top.shows("python3.[0-9]+ .* _PyEval_EvalFrameDefault"));
  ASSERT_TRUE(top.shows("The runtime's own code"));
  // The other view starts at its top, wherever the cursor was.
  top.press({"End", "R"});
  ASSERT_TRUE(top.shows("\\[Python\\] .* spin"));
  top.press({"Enter"});
  ASSERT_TRUE(top.shows("for _ in range\\(2000\\):"));
}

}  // namespace hotline::test::python_views_test

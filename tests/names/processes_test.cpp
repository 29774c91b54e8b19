// Real processes whose files move, change and vanish.

#include <unistd.h>

#include "base/file.h"
#include "base/string_tools.h"
#include "reports.h"
#include "support/recording_builder.h"
#include "support/terminal.h"

namespace hotline::test::names::processes {
namespace {

class RealProcesses : public NamesTest {
 protected:
  void SetUp() override { NEEDS(sampling()); }

  static void await_start(const Subprocess& target) {
    ASSERT_TRUE(eventually([&] { return !target.out().empty(); })) << target.err();
  }
  std::string report_on(int pid, const Arguments& options = {}) const {
    output_of(record() + options + Arguments{"-p", std::to_string(pid), "--", "sleep", "0.5"},
              here);
    return report();
  }

  const Arguments as_library{"-shared", "-fPIC"};
};

TEST(MissingNames, SayWhenOnlyCallersLackThem) {
  const TempDir folder;
  RecordingBuilder recording;
  recording.add_event("cycles", PERF_SAMPLE_CALLCHAIN);
  recording.map(100, 0x1000, 0x1000, "/gone/callee");
  recording.map(100, 0x2000, 0x1000, "/gone/caller");
  recording.add({.ip = 0x1010, .callers = {0x1020, 0x2010}});
  const Outcome outcome = run_hotline({"report", "-i", recording.write(folder / "perf.data")});
  EXPECT_THAT(outcome.out, HasSubstr("100.00% of the samples, in callee"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("in caller")));
  EXPECT_THAT(run_hotline({"report", "-v", "-i", folder / "perf.data"}).out,
              HasSubstr("No names for callers of 100.00% of the samples, in caller"));
}

TEST(MissingNames, TakeALineEachAndWaitForVerboseUnderOnePercent) {
  const TempDir folder;
  RecordingBuilder recording;
  recording.map(100, 0x1000, 0x1000, "/gone/much");
  recording.map(100, 0x2000, 0x1000, "/gone/little");
  recording.add({.ip = 0x1010, .count = 199});
  recording.add({.ip = 0x2a2b});
  const Arguments report{hotline_program(), "report", "-i", recording.write(folder / "perf.data")};
  const std::string table = output_of(report);
  EXPECT_THAT(table, ContainsRegex("\n# No names for 99.50% [^\n]*in much[^\n]*--symfs[^\n]*\n$"));
  EXPECT_THAT(table, Not(HasSubstr("in little")));
  EXPECT_THAT(output_of(report + Arguments{"-v"}), HasSubstr("0.50% of the samples, in little"));
  const Terminal terminal(report);
  EXPECT_TRUE(terminal.shows("0.50%.* little\\+0xa2b$"));
}

TEST_F(RealProcesses, AReportIsRightAfterARebuildOrSaysWhyItCannotBe) {
  const std::string program = folder / "mon café";
  shell(fmt::format("cp {} '{}'", work("first_work"), program));
  output_of(record() + Arguments{"--", program, "0.2"}, here);
  shell(fmt::format("cp {} '{}'", work("never_called"), program));
  EXPECT_GT(share_of(report({"-s", "dso,sym,srcline"}), "mon café .*first_work +work.c:12"), 90);

  shell("rm -r .debug");
  const std::string table = report();
  EXPECT_THAT(table, Not(HasSubstr("never_called")));
  EXPECT_THAT(table,
              ContainsRegex("# No names for (9[0-9]|100)\\.[0-9]+% of the samples, in mon café"));
  EXPECT_THAT(table, ContainsRegex("# No names for [^\n]*Another build[^\n]*; [^\n]*--symfs"));

  const Terminal terminal({hotline_program(), "report"}, {.run = here});
  ASSERT_TRUE(terminal.shows("mon caf"));
  terminal.press({"n"});
  EXPECT_TRUE(terminal.shows("No names for .* in mon caf"));
  EXPECT_TRUE(terminal.shows("Searched: .*\\.debug/\\.build-id/"));
}

TEST_F(RealProcesses, PerfReadsTheCache) {
  NEEDS(program("perf"));
  shell(fmt::format("cp {} program", work("first_work")));
  output_of(record() + Arguments{"--", "./program", "0.1"}, here);
  EXPECT_GT(share_of(shell("rm program; perf report --stdio"), "first_work"), 90);
}

TEST_F(RealProcesses, LibrariesAtOneAddressAndAForkAndAnExecKeepTheirNames) {
  const std::string addresses =
      output_of(record() + Arguments{"--", build_program("names/loader.c"), "0.2",
                                     work("first_work", as_library), work("later_work", as_library),
                                     "fork", work("last_work")},
                here);
  ASSERT_EQ(split(addresses, '\n').at(0), split(addresses, '\n').at(1));
  const std::string table = report();
  EXPECT_NEAR(share_of(table, "loader .*first_work"), 25, 10) << table;
  EXPECT_NEAR(share_of(table, "loader .*later_work"), 50, 10) << table;
  EXPECT_NEAR(share_of(table, " work +work .*last_work"), 25, 10) << table;
}

TEST_F(RealProcesses, AThirtyTwoBitProgram) {
  output_of(record() + Arguments{"--", work("narrow_work", {"-m32"}), "0.1"}, here);
  EXPECT_GT(share_of(report({"-s", "sym,srcline"}), "narrow_work +work.c:12"), 90);
}

TEST_F(RealProcesses, AProgramReplacedBeforeTheRunIsReachedWithoutPrivilege) {
  NEEDS(unprivileged_sampling());
  here.unprivileged = true;
  shell(fmt::format("cp {} program", folder.write("first", *read_file(work("first_work")))));
  shell("chmod +x program");
  const Subprocess target({"./program", "60"}, here);
  await_start(target);
  shell("rm program; cp /bin/sh program");
  EXPECT_GT(share_of(report_on(target.pid()), "first_work"), 90);
}

TEST_F(RealProcesses, ADeletedLibraryIsReachedByRootAndExplainedToOthers) {
  NEEDS(root());
  NEEDS(unprivileged_sampling());
  shell(fmt::format("cp {} lib.so", work("first_work", as_library)));
  here.unprivileged = true;
  const Subprocess target({build_program("names/loader.c"), "60", "./lib.so"}, here);
  await_start(target);
  unlink((folder / "lib.so").c_str());
  {
    const Terminal terminal({hotline_program(), "top", "-p", std::to_string(target.pid())},
                            {.run = here});
    ASSERT_TRUE(terminal.shows("lib.so"));
    terminal.press({"n"});
    EXPECT_TRUE(terminal.shows("only root can reach"));
  }
  here.unprivileged = false;
  EXPECT_GT(share_of(report_on(target.pid()), "first_work"), 90);
}

TEST_F(RealProcesses, AContainersProgramIsNamedAfterItHasEnded) {
  NEEDS(namespaces());
  shell(fmt::format("mkdir app; cp {} app/program", work("never_called")));
  const std::string inside =
      fmt::format("mount -t tmpfs none app; cp {} app/program; app/program 1", work("inner_work"));
  const Arguments container{"--", "unshare", "--mount", "--pid", "--fork", "sh", "-ec", inside};
  output_of(record() + container, here);
  EXPECT_GT(share_of(report(), "inner_work"), 80);

  const std::string live =
      output_of(Arguments{hotline_program(), "top", "--stdio", "-d", "60"} + container, here);
  EXPECT_THAT(live, HasSubstr("inner_work"));
  EXPECT_THAT(live, Not(HasSubstr("never_called")));
}

TEST_F(RealProcesses, AFullDiskUnderTheCacheIsAWarningAndLeavesNoPart) {
  NEEDS(namespaces());
  const std::string script = fmt::format(
      "mkdir .debug; mount -t tmpfs -o size=4k none .debug; {} record -- {} 0.1; echo left; find "
      ".debug -type f",
      hotline_program(), work("first_work"));
  const Outcome outcome = run({"unshare", "--mount", "sh", "-ec", script}, here);
  EXPECT_THAT(outcome.err, ContainsRegex("cannot keep work in .*No space left"));
  EXPECT_THAT(outcome.out, testing::EndsWith("left\n"));
  EXPECT_GT(share_of(report(), "first_work"), 80);
}

class NodeJs : public RealProcesses {
 protected:
  void SetUp() override {
    NEEDS(sampling());
    NEEDS(program("node"));
  }
  static std::string busy() { return source_path("tests/programs/names/busy.js"); }
  static Arguments node(const std::string& option, const std::string& seconds,
                        const std::string& script = busy()) {
    return {"node", option, "--no-turbo-inlining", script, seconds};
  }
};

TEST_F(NodeJs, AJitdumpGivesNamesLinesAndCodeWithNoInjectStep) {
  output_of(record() + Arguments{"--"} + node("--perf-prof", "0.8"), here);
  shell("rm jit-*.dump");
  const std::string table = report({"-s", "dso,sym,srcline"});
  EXPECT_GT(share_of(table, "\\[JIT\\] tid [0-9]+ .*earlyWork.* busy.js:4"), 20) << table;
  EXPECT_GT(share_of(table, "lateWork.* busy.js:10"), 20) << table;
  EXPECT_THAT(output_of({hotline_program(), "annotate", "--stdio2"}, here), HasSubstr("imul"));
}

TEST_F(NodeJs, AJitdumpIsReadLive) {
  const std::string live =
      output_of(Arguments{hotline_program(), "top", "--stdio", "--sort", "sym,srcline", "--"} +
                    node("--perf-prof", "0.6"),
                here);
  EXPECT_THAT(live, ContainsRegex("lateWork[^\n]* busy.js:10"));
}

TEST_F(NodeJs, AJitdumpServesPerfsRecordingToo) {
  NEEDS(program("perf"));
  output_of(Arguments{"perf", "record", "-N", "-k", "mono", "-e", "cpu-clock:u", "--"} +
                node("--perf-prof", "0.6"),
            here);
  EXPECT_GT(share_of(report({"-s", "sym,srcline"}), "earlyWork.* busy.js:4"), 20);
}

TEST_F(NodeJs, AContainersMapIsReadUnderItsInnerPidLiveAndLater) {
  NEEDS(no_sanitizer());
  NEEDS(namespaces());
  // The checkout may be under the /tmp that the container hides.
  const std::string inside =
      R"(exec 3<"$0"; mount -t tmpfs none /tmp; cd /tmp; cat <&3 >busy.js; exec "$@")";
  const Arguments container =
      Arguments{"--", "unshare", "--mount", "--pid", "--fork", "sh", "-ec", inside, busy()} +
      node("--perf-basic-prof", "1.5", "busy.js");
  const std::string live = output_of(
      Arguments{hotline_program(), "top", "--stdio", "-o", "perf.data"} + container, here);
  EXPECT_THAT(live, HasSubstr("earlyWork"));
  EXPECT_THAT(live, HasSubstr("lateWork"));
  EXPECT_GT(share_of(report(), "(early|late)Work"), 50);
}

}  // namespace
}  // namespace hotline::test::names::processes

// Whether a file, a source or a JIT map is really the one that ran.

#include <filesystem>

#include "base/file.h"
#include "base/string_tools.h"
#include "reports.h"

namespace hotline::test::names::identity {
namespace {

class Identity : public NamesTest {
 protected:
  void SetUp() override { NEEDS(sampling()); }

  // It keeps its inode.
  void overwrite_program_with(const std::string& function) const {
    shell(
        fmt::format("cat {} > program; chmod +x program", work(function, {"-Wl,--build-id=none"})));
  }

  static std::string mover(const Arguments& flags = {}) {
    return "LD_PRELOAD=" +
           build_program("names/huge_pages.c", {.flags = Arguments{"-shared", "-fPIC"} + flags});
  }

  // The shell becomes the program, so the map has the program's pid. Returns the map's path.
  std::string record_with_map(const Arguments& recorder, const std::string& date) const {
    const std::string script = fmt::format(
        "map=/tmp/perf-$$.map; echo '70000000 10 announced' > $map; touch -d '{}' $map; echo $map; "
        "exec {}",
        date, build_program("names/generated.c"));
    return std::string(trim(output_of(recorder + Arguments{"--", "sh", "-c", script}, here)));
  }
};

TEST_F(Identity, AFileWithNoBuildIdIsKnownByItsContent) {
  overwrite_program_with("first_work");
  output_of(record() + Arguments{"--", "./program", "0.5"}, here);
  overwrite_program_with("other_work");
  EXPECT_GT(share_of(report(), "first_work"), 90);

  shell("rm -r .debug");
  EXPECT_THAT(report(), Not(HasSubstr("other_work")));
  EXPECT_THAT(report(), HasSubstr("its content differs"));

  shell("rm program");
  overwrite_program_with("first_work");
  EXPECT_GT(share_of(report(), "first_work"), 90);
  NEEDS(program("perf"));
  EXPECT_GT(share_of(shell("perf report --stdio"), "first_work"), 90);
}

TEST_F(Identity, TwoBuildsAtOneInodeKeepTheirOwnNamesThroughAPipe) {
  overwrite_program_with("first_work");
  const std::string script = fmt::format("./program 0.5; cat {} > program; ./program 0.5",
                                         work("other_work", {"-Wl,--build-id=none"}));
  folder.write("perf.data",
               output_of(record() + Arguments{"-o", "-", "--", "sh", "-c", script}, here));
  shell("rm program");
  const std::string table = report();
  EXPECT_NEAR(share_of(table, "first_work"), 50, 15) << table;
  EXPECT_NEAR(share_of(table, "other_work"), 50, 15) << table;
}

TEST_F(Identity, InPerfsRecordingAFileThatWasRewrittenSinceHasNoNames) {
  NEEDS(program("perf"));
  overwrite_program_with("first_work");
  shell("perf record -q -e cpu-clock:u ./program 0.1");
  EXPECT_GT(share_of(report(), "first_work"), 90);
  shell("sleep 0.05");
  overwrite_program_with("other_work");
  EXPECT_THAT(report(), Not(HasSubstr("other_work")));
  EXPECT_THAT(report(), HasSubstr("rewritten after it ran"));
}

TEST_F(Identity, ASourceEditedBetweenTheBuildAndTheRecordingGetsAWarning) {
  shell(
      fmt::format("cp {} work.c; gcc -O1 -g work.c -o program; touch -d '-2 min' work.c; touch "
                  "-d '-1 min' program",
                  source_path("tests/programs/names/work.c")));
  const auto messages = [&] {
    return run_hotline({"annotate", "--stdio2", "first_work"}, here).err;
  };
  output_of(record() + Arguments{"--", "./program", "0.1"}, here);
  EXPECT_THAT(messages(), Not(HasSubstr("newer")));
  shell("touch -d '-30 sec' work.c");
  EXPECT_THAT(messages(), HasSubstr("work.c is newer than the binary"));
  shell("rm program");
  EXPECT_THAT(messages(), HasSubstr("work.c is newer than the binary"));
}

TEST_F(Identity, AJitMapFromBeforeItsProcessIsNotTrustedInARecording) {
  NEEDS(program("perf"));
  const Arguments perf{"perf", "record", "-q", "-e", "cpu-clock:u"};
  for (const Arguments& recorder : {record(), record() + Arguments{"-N"}, perf}) {
    std::string map = record_with_map(recorder, "now");
    EXPECT_GT(share_of(report(), "announced"), 80) << recorder.back();
    std::filesystem::remove(map);

    map = record_with_map(recorder, "-10 sec");
    EXPECT_THAT(report(), Not(HasSubstr("announced"))) << recorder.back();
    EXPECT_THAT(report(), HasSubstr("An earlier process left it"));
    EXPECT_GT(share_of(report({"-f"}), "announced"), 80);
    std::filesystem::remove(map);
  }
}

TEST_F(Identity, CodeThatWasMovedToAnonymousMemoryIsStillTheFiles) {
  for (const Arguments& flags : {Arguments{}, Arguments{"-fuse-ld=lld", "-Wl,--build-id=none"}}) {
    output_of(record() + Arguments{"--", "env", mover(), work("moved_work", flags), "0.5"}, here);
    EXPECT_GT(share_of(report({"-s", "dso,sym,srcline"}), "work .*moved_work +work.c:12"), 90)
        << report();
  }
}

TEST_F(Identity, SoIsCodeThatWasMovedBeforeSamplingBegan) {
  const Subprocess target({"env", mover(), work("moved_work", {"-fuse-ld=lld"}), "60"}, here);
  ASSERT_TRUE(eventually([&] { return !target.out().empty(); }));
  output_of(record() + Arguments{"-p", std::to_string(target.pid()), "--", "sleep", "0.5"}, here);
  EXPECT_GT(share_of(report(), "work .*moved_work"), 90) << report();
}

TEST_F(Identity, OtherCodeInAFilesPlaceIsNotNamedFromIt) {
  output_of(record() + Arguments{"--", "env", mover({"-DOTHER_CODE"}), work("moved_work"), "0.5"},
            here);
  EXPECT_THAT(report(), Not(HasSubstr("moved_work")));
  EXPECT_THAT(report(), HasSubstr("anonymous memory has replaced the code of work"));
}

// The user is nobody, who has no home folder either.
TEST_F(Identity, WithNoHomeNothingIsLeftInTheWorkingDirectory) {
  NEEDS(root());
  NEEDS(unprivileged_sampling());
  here.unprivileged = true;
  const Arguments homeless{"env", "-u", "HOME"};
  const Arguments command{"--", work("first_work"), "0.1"};
  const Outcome outcome = run(homeless + record() + command, here);
  EXPECT_THAT(outcome.err, HasSubstr("set HOME, or give --buildid-dir"));
  EXPECT_EQ(shell("ls -A"), "perf.data\n");

  // That is where the first release put its cache.
  shell(fmt::format("cp {} program", folder.write("copy", *read_file(work("first_work")))));
  shell("chmod +x program");
  EXPECT_EQ(
      run(homeless + record() + Arguments{"--buildid-dir", ".debug", "--", "./program"}, here).err,
      "");
  shell("rm program");
  EXPECT_GT(
      share_of(output_of(homeless + Arguments{hotline_program(), "report"}, here), "first_work"),
      90);
}

}  // namespace
}  // namespace hotline::test::names::identity

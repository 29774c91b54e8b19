#include <csignal>
#include <filesystem>

#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "support/programs.h"
#include "support/requirements.h"
#include "support/sample_counts.h"

namespace hotline::test::record_test {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Record : public testing::Test {
 protected:
  void SetUp() override { NEEDS(sampling()); }

  static std::string burn() { return build_program("capture/burn.c"); }
  static Arguments recorder(const Arguments& arguments) {
    return Arguments{hotline_program(), "record"} + arguments;
  }

  Outcome record(const Arguments& arguments) const { return run(recorder(arguments), here); }
  SampleCounts rows(const std::string& tool, const std::string& keys = "sym") const {
    return count_samples({tool, "report", "-i", "perf.data"}, keys, here);
  }
  SampleCounts our_rows() const { return rows(hotline_program()); }
  bool has_grown_to(size_t size) const {
    return eventually([&] { return fs::exists(file) && fs::file_size(file) >= size; });
  }
  static bool is_burning(const Subprocess& process) {
    return eventually([&] { return process.out() == "burning\n"; });
  }

  TempDir folder;
  std::string file = folder / "perf.data";
  RunOptions here{.folder = folder.path(), .environment = {"HOME=" + folder.path()}};
};

TEST_F(Record, PerfReportsTheSameRows) {
  NEEDS(program("perf"));
  for (const Arguments& options : std::vector<Arguments>{
           {},
           {"--all-user", "-z"},
           {"--all-user", "-g", "-z3"},
           {"--all-user", "--call-graph", "fp", "--sample-cpu", "-d", "-W", "--user-regs"},
           {"--all-user", "-g", "--keep-stacks", "-F", "1000"},
           {"-e", "cpu-clock:u,task-clock/freq=1000/u,faults/period=10/u"},
           {"-e", "{cpu-clock,task-clock}:uS"}}) {
    SCOPED_TRACE(testing::PrintToString(options));
    ASSERT_EQ(record(options + Arguments{"-N", burn(), "150"}).status, 0);
    EXPECT_EQ(rows(hotline_program(), "comm,dso"), rows("perf", "comm,dso"));
    SampleCounts perfs = rows("perf");
    SampleCounts ours = our_rows();
    EXPECT_GT(ours["[.] heavy"], ours["[.] light"]);
    EXPECT_EQ(ours["[.] heavy"], perfs["[.] heavy"]);
    EXPECT_EQ(ours["[.] light"], perfs["[.] light"]);
  }
}

TEST_F(Record, StoresChainsThatPerfReadsAndNoStackMemory) {
  NEEDS(program("perf"));
  ASSERT_EQ(record({"-g", "-N", burn(), "100"}).status, 0);
  EXPECT_THAT(output_of({"perf", "script", "-F", "ip,sym"}, here),
              ContainsRegex("heavy\n[^\n]* work\n[^\n]* main\n"));
  EXPECT_THAT(output_of({"perf", "evlist", "-v"}, here), Not(HasSubstr("STACK_USER")));
}

TEST_F(Record, WritesAPipeThatTheCommandsOutputStaysOutOf) {
  NEEDS(program("perf"));
  const Outcome outcome = record({"-N", "-o", "-", burn(), "100"});
  EXPECT_THAT(outcome.err, HasSubstr("burning"));
  here.input = folder.write("stream", outcome.out);
  SampleCounts perfs = count_samples({"perf", "report", "-i", "-"}, "sym", here);
  EXPECT_GT(perfs["[.] heavy"], 100);
  EXPECT_EQ(count_samples({hotline_program(), "report", "-i", "-"}, "sym", here)["[.] heavy"],
            perfs["[.] heavy"]);
}

TEST_F(Record, KeepsTheOldFileAndPassesOnTheStatus) {
  folder.write("perf.data", "earlier");
  const Outcome mistyped = record({"no-such-program"});
  EXPECT_EQ(mistyped.status, 1);
  EXPECT_THAT(mistyped.err, HasSubstr("cannot run no-such-program"));
  EXPECT_EQ(folder.read("perf.data"), "earlier");

  const Outcome outcome = record({"-q", "-N", burn(), "1", "42"});
  EXPECT_EQ(outcome.status, 42);
  EXPECT_EQ(outcome.out + outcome.err, "burning\n");
  EXPECT_EQ(folder.read("perf.data.old"), "earlier");
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_FALSE(fs::exists(folder / ".debug"));

  EXPECT_EQ(record({"-o", "missing/perf.data", "touch", "ran"}).status, 1);
  EXPECT_FALSE(fs::exists(folder / "ran"));
}

TEST_F(Record, ACommandBoundsAnAttachedRecording) {
  const Subprocess target({burn(), "5000"});
  ASSERT_TRUE(is_burning(target));
  const Outcome outcome =
      record({"-N", "-C", "0", "-p", std::to_string(target.pid()), "--", "sh", "-c",
              "until [ $(wc -c <perf.data) -gt 20000 ]; do sleep 0.05; done"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("-p overrides -C"));
  EXPECT_THAT(rows(hotline_program(), "comm"), testing::ElementsAre(testing::Key("burn")));
  EXPECT_GT(our_rows()["[.] heavy"], 50);
}

TEST_F(Record, AnInterruptEndsTheFileAndTheCommandsChildren) {
  Subprocess recording(recorder({"-N", "sh", "-c", "sleep 100 & echo $!; wait"}), here);
  ASSERT_TRUE(eventually([&] { return recording.out().ends_with('\n'); }));
  const std::string grandchild = "/proc/" + std::string(trim(recording.out())) + "/exe";
  recording.signal(SIGINT);
  EXPECT_TRUE(eventually([&] { return !fs::exists(grandchild); }));
  const Outcome outcome = recording.wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("wrote"));
}

TEST_F(Record, SurvivesSigkillWithNamesThoughTheProgramIsGone) {
  fs::copy_file(burn(), folder / "burn");
  Subprocess recording(recorder({"-z", "./burn", "5000"}), here);
  const auto is_cached = [&] {
    std::error_code none_yet;
    const fs::directory_iterator builds(folder / ".debug" + folder / "burn", none_yet);
    return builds != fs::directory_iterator() &&
           fs::exists(folder / ".debug/.build-id/" +
                      builds->path().filename().string().insert(2, "/"));
  };
  ASSERT_TRUE(eventually(is_cached) && has_grown_to(8000));
  recording.signal(SIGKILL);
  recording.wait();
  fs::remove(folder / "burn");
  EXPECT_GT(our_rows()["[.] heavy"], 20);
}

TEST_F(Record, CachesTheBuildThatWasMappedForPerfToo) {
  NEEDS(program("perf"));
  fs::copy_file(burn(), folder / "app");
  const Subprocess target({folder / "app", "5000"});
  ASSERT_TRUE(is_burning(target));
  fs::remove(folder / "app");
  fs::copy_file(build_program("capture/faults.c"), folder / "app");

  Subprocess recording(recorder({"-p", std::to_string(target.pid())}), here);
  ASSERT_TRUE(has_grown_to(20000));
  target.signal(SIGKILL);
  EXPECT_EQ(recording.wait().status, 0);
  EXPECT_GT(our_rows()["[.] heavy"], 50);
  EXPECT_EQ(our_rows()["[.] heavy"], rows("perf")["[.] heavy"]);
}

TEST_F(Record, ReportsAFullDiskAndKeepsWhatFitted) {
  const Outcome outcome =
      run(Arguments{"prlimit", "--fsize=30000"} + recorder({"-N", burn(), "5000"}), here);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("what was written before is readable"));
  EXPECT_GT(our_rows()["[.] heavy"], 100);
}

TEST_F(Record, CountsWhatIsLostWhileItIsStopped) {
  Subprocess target({build_program("capture/faults.c"), "two", "5000"});
  ASSERT_TRUE(eventually([&] { return target.out() == "ready\n"; }));
  Subprocess recording(
      recorder({"-N", "-e", "faults:u", "-c", "1", "-m", "2", "-p", std::to_string(target.pid())}),
      here);
  ASSERT_TRUE(has_grown_to(1));
  recording.signal(SIGSTOP);
  target.signal(SIGUSR1);
  target.wait();
  recording.signal(SIGCONT);
  const std::string said = recording.wait().err;
  ASSERT_THAT(said, HasSubstr("lost "));
  const long lost = std::stol(said.substr(said.find("lost ") + 5));
  // Starting a thread and exiting take a few faults and records of their own.
  EXPECT_NEAR(total_of(our_rows()) + lost, 10020, 20);
}

TEST_F(Record, WorksUnprivilegedWithLittleLockedMemory) {
  NEEDS(unprivileged_sampling());
  here.unprivileged = true;
  const Outcome outcome =
      run(Arguments{"prlimit", "--memlock=0"} + recorder({"-g", "-m", "64M", burn(), "100"}), here);
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("locked memory is short"));
  EXPECT_GT(our_rows()["[.] heavy"], 20);
}

TEST_F(Record, SaysWhatIsWrongInOneLine) {
  for (const auto& [arguments, status, complaint] :
       std::vector<std::tuple<Arguments, int, std::string>>{
           {{"-p", "999999999"}, 1, "there is no process 999999999"},
           {{"-t", "999999999"}, 1, "there is no thread 999999999"},
           {{"-u", "no-such-user"}, 1, "there is no user named"},
           {{"-C", "4000"}, 1, "CPU 4000 is not online"},
           {{"-e", "cpu-clok"}, 1, "did you mean cpu-clock?"},
           {{"-e", "mem:0x1001/8:w"}, 1, "aligned bytes"},
           {{"-e", "cpu-clock", "-b"}, 1, "cannot record those branches"},
           {{"-F", "100000000"}, 1, "kernel.perf_event_max_sample_rate"},
           {{"-F", "0", "-c", "0"}, 1, "both zero"},
           {{"-p", "nginx"}, 2, "'nginx' is not an id"},
           {{"-p", ""}, 2, "the list is empty"},
           {{"-m", "2G"}, 2, "no size for a ring"},
           {{"-z99"}, 2, "1 to 22"},
           {{"-j", "calls"}, 2, "unknown branch filter"},
           {{"--user-regs=zz"}, 2, "unknown register 'zz'"},
           {{"--aux-sample"}, 2, "--aux-sample"}}) {
    const Outcome outcome = record(arguments + Arguments{"--", "true"});
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(complaint));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome;
  }
  EXPECT_FALSE(fs::exists(file));
}

// The list has megabytes, and the kernel takes longer to print it than many a target runs.
TEST_F(Record, DoesNotListTheKernelsNamesWhileTheTargetRuns) {
  NEEDS(root());
  NEEDS(kernel_sampling());
  const Outcome outcome = record({"-N", "sh", "-c", "sleep 0.5; cat /proc/$PPID/io"});
  const std::vector<std::string_view> words = split(split(outcome.out, '\n').at(0), ' ');
  ASSERT_EQ(words.at(0), "rchar:") << outcome;
  EXPECT_LT(parse_number<size_t>(words.at(1)).value(),
            output_of({"cat", "/proc/kallsyms"}).size() / 2);
}

TEST_F(Record, SaysHowManyDescriptorsItNeeds) {
  NEEDS(no_sanitizer());
  const Subprocess target({build_program("capture/faults.c"), "spawn", "1"});
  ASSERT_TRUE(eventually([&] { return target.out() == "ready\n"; }));
  const Arguments attach = recorder({"-N", "-p", std::to_string(target.pid()), "true"});
  EXPECT_THAT(run(Arguments{"prlimit", "--nofile=40"} + attach).err,
              ContainsRegex("too few file descriptors: this needs about [0-9]{3,}, .*ulimit -n"));
  EXPECT_EQ(run(Arguments{"prlimit", "--nofile=40:"} + attach).status, 0);
}

TEST_F(Record, NamesTheOwnerOfSomeoneElsesProcess) {
  NEEDS(root());
  NEEDS(unprivileged_sampling());
  const Subprocess target({"sleep", "60"});
  const RunOptions as_nobody{.unprivileged = true};
  EXPECT_THAT(run(recorder({"-p", std::to_string(target.pid())}), as_nobody).err,
              HasSubstr("belongs to root"));
  EXPECT_THAT(run(recorder({"-r", "50", "true"}), as_nobody).err, HasSubstr("CAP_SYS_NICE"));
}

TEST(Seccomp, IsNamedAsTheCause) {
  const Arguments denied{build_program("capture/deny_sampling.c"), hotline_program()};
  const Outcome recording = run(denied + Arguments{"record", "true"});
  EXPECT_EQ(recording.status, 1);
  EXPECT_THAT(recording.err, HasSubstr("a seccomp profile blocks perf_event_open"));
  EXPECT_THAT(run(denied + Arguments{"doctor"}).out, ContainsRegex("Sampling +no +a seccomp"));
}

TEST(BareRoot, NeedsProcAndNotSys) {
  NEEDS(sampling());
  NEEDS(namespaces());
  NEEDS(no_sanitizer());
  const auto top_without = [](const std::string& folder) {
    return run({"unshare", "--mount", "sh", "-ec", R"(mount -t tmpfs none "$0"; exec "$@")", folder,
                hotline_program(), "top", "--stdio", build_program("capture/burn.c"), "200"});
  };
  EXPECT_THAT(top_without("/sys").out, HasSubstr("heavy"));
  EXPECT_THAT(top_without("/proc").err, HasSubstr("/proc is not mounted; run `mount -t proc"));
}

TEST(Doctor, AgreesWithWhatRecordCanDo) {
  NEEDS(sampling());
  const std::string findings = output_of({hotline_program(), "doctor"});
  for (const auto& [ability, options] :
       std::map<std::string, Arguments>{{"Kernel time", {"-e", "cpu-clock:k"}},
                                        {"Hardware PMU", {"-e", "instructions"}},
                                        {"Branch records", {"-b"}},
                                        {"Watchpoints", {"-e", "mem:0x1000:w"}}}) {
    const bool works =
        run_hotline(Arguments{"record", "-N"} + options + Arguments{"true"}).status == 0;
    EXPECT_THAT(findings, ContainsRegex(ability + (works ? " +yes" : " +no")));
  }
}

TEST(List, ShowsEventsThatRecordTakes) {
  NEEDS(sampling());
  const std::string software = output_of({hotline_program(), "list", "sw"});
  EXPECT_THAT(software, testing::AllOf(HasSubstr("  cpu-clock "), Not(HasSubstr("Hardware"))));
  Arguments all{"record", "-N"};
  for (std::string_view line : split(software, '\n')) {
    if (!line.ends_with(':')) all = all + Arguments{"-e", std::string(take_word(line))};
  }
  EXPECT_EQ(run_hotline(all + Arguments{"true"}).status, 0);
  EXPECT_THAT(output_of({hotline_program(), "list", "MAJOR"}),
              testing::AllOf(HasSubstr("major-faults"), Not(HasSubstr("minor-faults"))));
  EXPECT_EQ(run_hotline({"list", "no-such-event"}).status, 1);
}

}  // namespace
}  // namespace hotline::test::record_test

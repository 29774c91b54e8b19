// The installed perf is the oracle. Outside the test's own program the two may differ where perf
// guesses a name, so live recordings are compared on that program's samples.

#include <csignal>
#include <filesystem>

#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "support/programs.h"
#include "support/recording_builder.h"
#include "support/requirements.h"

namespace hotline::test::against_perf_test {

using testing::HasSubstr;

std::string subject() { return build_program("script_subject.c"); }

// Returns the text.
std::string expect_same(const std::string& path, const Arguments& options = {}) {
  const Arguments script = Arguments{"script", "-f", "-i", path} + options;
  const std::string ours = output_of(Arguments{hotline_program()} + script);
  EXPECT_NE(ours, "");
  EXPECT_EQ(ours, output_of(Arguments{"perf"} + script)) << testing::PrintToString(options);
  return ours;
}

class Script : public testing::Test {
 protected:
  void SetUp() override { NEEDS(program("perf")); }

  // Two threads of one process and another process, on three CPUs, for a second.
  std::string made_up(u64 more_fields = 0) {
    RecordingBuilder recording;
    recording.add_event("cpu-clock", more_fields);
    recording.add_event("instructions:u", more_fields);
    recording.add_thread(100, 100, "first");
    recording.add_thread(100, 101, "second thread");
    recording.add_thread(1234567, 1234567, "other");
    const MappedBinary binary = recording.map_binary(100, subject());
    recording.map(1234567, 0x400000, 0x1000, "/opt/missing", 0x3000);
    const u64 caller = binary.address_of("main") + 9;
    for (int index = 0; index < 101; ++index) {
      const bool other = index % 7 == 0;
      recording.add(
          {.pid = other ? 1234567 : 100,
           .tid = other ? 0 : 100 + index % 2,
           .ip = other ? 0x400010 : binary.address_of(index % 5 ? "heavy" : "main") + index % 16,
           .callers = {other ? 0x77 : caller},
           .event = index % 4 == 0,
           .period = 1000ULL * index + 1,
           .cpu = index % 3,
           .time = 2'000'000'000 + index * 10'000'123ULL});
    }
    return recording.write(folder_ / "made-up.data");
  }

  std::string record(const Arguments& options) {
    const std::string path = folder_ / "perf.data";
    output_of(Arguments{"perf", "record", "-q", "-N", "-o", path} + options + Arguments{subject()});
    return path;
  }

  const Arguments own_code_{"-S", "heavy,main"};
  TempDir folder_;
};

TEST_F(Script, DefaultFields) {
  EXPECT_THAT(expect_same(made_up()), HasSubstr(" heavy+0x1 ("));
  EXPECT_THAT(expect_same(made_up(PERF_SAMPLE_CALLCHAIN)), HasSubstr(" main+0x9 ("));
}

TEST_F(Script, ChosenFields) {
  const std::string path = made_up(PERF_SAMPLE_CALLCHAIN);
  for (const char* fields : {"comm", "pid", "pid,tid,cpu", "misc,time", "period,event", "ip",
                             "ip,sym", "ip,dso", "+pid", "-period,-dso", "sw:comm,ip"}) {
    expect_same(path, {"-F", fields});
  }
  expect_same(path, {"-F", "hw:", "-F", "sw:time"});
  expect_same(path, {"-G", "--ns"});
  expect_same(path, {"--reltime"});
  expect_same(path, {"--deltatime"});
}

TEST_F(Script, Filters) {
  const std::string path = made_up();
  for (const Arguments& filter : std::vector<Arguments>{{"-C", "0,2"},
                                                        {"--pid", "100"},
                                                        {"--tid", "101,1234567"},
                                                        {"-c", "second thread,other"},
                                                        {"--dsos", "missing"},
                                                        {"-S", "main"},
                                                        {"--time", "2.1,2.25"},
                                                        {"--time", ",2.1 2.9,"},

                                                        {"--time", "10%/2"},
                                                        {"--time", "25%"},
                                                        {"--time", "10%/1,10%/10"},
                                                        {"--time", "0%-10%,30%-100%"}}) {
    expect_same(path, filter);
  }
}

TEST_F(Script, EachWayThatPerfStoresARecording) {
  NEEDS(sampling());
  for (const Arguments& options : std::vector<Arguments>{{"-e", "cpu-clock:u"},
                                                         {"-e", "cpu-clock:u", "-z"},
                                                         {"-e", "cpu-clock:u", "--buildid-mmap"},
                                                         {"-e", "{cpu-clock:u,task-clock:u}:S"},
                                                         {"-e", "cpu-clock:u", "--threads"}}) {
    SCOPED_TRACE(options.back());
    std::filesystem::remove_all(folder_ / "perf.data");
    EXPECT_THAT(expect_same(record(options), own_code_), HasSubstr("heavy+"));
  }
  const std::string pipe =
      output_of({"perf", "record", "-q", "-e", "cpu-clock:u", "-o", "-", subject()});
  expect_same(folder_.write("pipe.data", pipe), own_code_);
}

TEST_F(Script, AKilledPerfLeavesItsSamples) {
  NEEDS(sampling());
  const std::string path = folder_ / "perf.data";
  Subprocess perf({"perf", "record", "-q", "-e", "cpu-clock:u", "-m", "1", "-o", path, "sh", "-c",
                   "for round in 1 2 3 4 5 6 7 8; do $0; done; sleep 60", subject()});
  ASSERT_TRUE(eventually([&] { return run_hotline({"script", "-i", path}).out.size() > 10'000; }));
  perf.signal(SIGKILL);
  const Outcome script = run_hotline({"script", "-i", path});
  EXPECT_EQ(script.status, 0);
  EXPECT_THAT(script.out, HasSubstr("script_subject"));
  EXPECT_THAT(script.err, HasSubstr("was not finished by its recorder"));
}

TEST_F(Script, AddressesRegistersAndTimesOfDay) {
  NEEDS(sampling());
  const std::string path = record({"-e", "page-faults:u", "-c", "1", "-d", "-W", "--user-regs",
                                   "--code-page-size", "--data-page-size", "-k", "monotonic"});
  expect_same(path, own_code_ + Arguments{"-F",
                                          "tod,addr,weight,ins_lat,ip,uregs,data_page_size,"
                                          "code_page_size"});
}

TEST_F(Script, InlinedFramesAndSourceLines) {
  NEEDS(sampling());
  const std::string path = record({"-e", "cpu-clock:u", "--call-graph", "dwarf,1024"});
  EXPECT_THAT(expect_same(path, {"-S", "heavy", "-G", "-F", "+srcline"}),
              HasSubstr("\n  script_subject.c:6\n"));
  // The frames beyond `main` are the C library's, which has several names for them.
  const auto up_to_main = [&](const std::string& program, const char* fields) {
    const std::string text =
        output_of({program, "script", "-i", path, "-S", "heavy", "-F", fields});
    std::string kept;
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view sample = rest.substr(0, rest.find("\n\n") + 2);
      kept += sample.substr(0, sample.find('\n', sample.find(" main+")));
      rest.remove_prefix(sample.size());
    }
    return kept;
  };
  for (const char* fields : {"-period", "+srcline"}) {
    const std::string ours = up_to_main(hotline_program(), fields);
    EXPECT_THAT(ours, testing::ContainsRegex("mix\\+0x.*\\(inlined\\)"));
    EXPECT_EQ(ours, up_to_main("perf", fields));
  }
}

TEST_F(Script, SharedRecordings) {
  NEEDS(shared_recordings());
  EXPECT_THAT(expect_same(shared_recording("pipe-tracepoints-userevents-6.6.data")),
              HasSubstr("sched:sched_switch: prev_comm=perf prev_pid=2388"));
  for (const char* name : {"group-read-simpleperf.data", "throttle-hw-sw-3.4.data",
                           "armv7-6events-3.4.data", "aarch64-3events-4.0.data"}) {
    expect_same(shared_recording(name));
  }
  for (const char* fields : {"brstack", "brstackoff", "brstacksym", "ip,dso,brstack"}) {
    expect_same(shared_recording("lbr-cycles-echo-4.14.data"), {"-F", fields});
  }
}

TEST_F(Script, OtherRecords) {
  const Arguments all{"--show-task-events",
                      "--show-mmap-events",
                      "--show-switch-events",
                      "--show-lost-events",
                      "-F",
                      "comm,tid,time"};
  EXPECT_THAT(expect_same(made_up(), all), HasSubstr("PERF_RECORD_MMAP2 100/100: [0x7f"));
  NEEDS(sampling());
  const std::string path =
      record({"-e", "cpu-clock:u", "--switch-events", "--buildid-mmap", "sh", "-c", "$0; true"});
  EXPECT_THAT(expect_same(path, all), HasSubstr("PERF_RECORD_FORK("));
  NEEDS(shared_recordings());
  EXPECT_THAT(expect_same(shared_recording("lost-lbr-simpleperf.data"), all),
              HasSubstr("LOST lost 461"));
}

// perf 6.1 cannot read these files, or names their cache levels twice.
TEST(SlowScript, AgreesWithNewerPerfButForColumnWidths) {
  NEEDS(shared_recordings());
  const auto words_of = [](const std::string& text) {
    const std::vector<std::string_view> words = split(text, ' ');
    return std::vector<std::string>(words.begin(), words.end());
  };
  for (const auto& [name, fields] :
       {std::pair("mem-c2c-make-cometlake-6.15.data",
                  "comm,tid,time,addr,data_src,weight,phys_addr"),
        std::pair("mem-ldlat-weightstruct-skx-5.17.data", "data_src,weight,ins_lat,ip"),
        std::pair("tracepoints-userevents-6.6.data", "comm,cpu,time,event,trace")}) {
    const Arguments script{"script", "-f", "-i", shared_recording(name), "-F", fields};
    const auto ours = words_of(output_of(Arguments{hotline_program()} + script));
    EXPECT_GT(ours.size(), 100);
    EXPECT_TRUE(ours == words_of(output_of(Arguments{newer_perf()} + script))) << name;
  }
}

}  // namespace hotline::test::against_perf_test

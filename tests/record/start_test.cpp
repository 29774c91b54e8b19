// What becomes of earlier recordings when a run fails to start, or others want the same path.

#include <csignal>
#include <filesystem>
#include <list>

#include <elf.h>
#include <gmock/gmock.h>

#include "base/file.h"
#include "base/string_tools.h"
#include "faults/targets.h"
#include "support/requirements.h"

namespace hotline::test::start_test {
namespace {

namespace fs = std::filesystem;
using faults::burn;
using faults::hotline_with;
using faults::rows_in;
using testing::Contains;
using testing::HasSubstr;
using testing::Key;

class Start : public testing::Test {
 protected:
  void SetUp() override {
    NEEDS(sampling());
    folder.write("perf.data", "newer");
    folder.write("perf.data.old", "older");
  }

  std::string executable(const std::string& name, const std::string& content) const {
    const std::string path = programs.write(name, content);
    fs::permissions(path, fs::perms::owner_all);
    return path;
  }

  void expect_untouched() const {
    EXPECT_EQ(folder.read("perf.data"), "newer");
    EXPECT_EQ(folder.read("perf.data.old"), "older");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);
  }

  bool has_been_replaced() const {
    return eventually([&] { return folder.read("perf.data.old") == "newer" && fs::exists(file); });
  }

  TempDir folder;
  TempDir programs;
  std::string file = folder / "perf.data";
  RunOptions here{.folder = folder.path()};
};

TEST_F(Start, AFailureNamesItsCauseAndMovesNothing) {
  const std::string elf = *read_file(burn());
  std::string foreign = elf;
  foreign[offsetof(Elf64_Ehdr, e_machine)] = EM_S390;
  std::string no_loader = elf;
  no_loader.replace(no_loader.find("/ld-linux"), 3, "/no");
  std::string no_library = elf;
  no_library.replace(no_library.find("libc.so.6"), 4, "libz");

  for (const auto& [command, status, cause] :
       std::vector<std::tuple<std::string, int, std::string>>{
           {executable("dos", "#!/bin/sh\r\ntrue\r\n"), 1, "carriage return"},
           {executable("dos-env", "#!/usr/bin/env sh\r\ntrue\r\n"), 127, "carriage return"},
           {executable("dos-flag", "#!/bin/sh -e\r\ntrue\r\n"), 2, "carriage return"},
           {executable("bom", "\xef\xbb\xbf#!/bin/sh\ntrue\n"), 1, "byte order mark"},
           {executable("lost", "#! /no/python -u\n"), 1, "interpreter /no/python does not exist"},
           {executable("lost-env", "#!/usr/bin/env no-python\n"), 127, "is missing"},
           {executable("foreign", foreign), 1, "built for another architecture"},
           {executable("no-loader", no_loader), 1, "its ELF loader /lib"},
           {executable("no-library", no_library), 127, "library that it needs is missing"},
           {executable("cut", elf.substr(0, 30)), 1, "cut short"},
           {executable("data", std::string("MZ\0\0", 4)), 1, "neither a Linux program nor"},
           {programs.write("plain", "true\n"), 1, "no execute permission"},
           {programs.path(), 1, "is a folder"},
           {"no-such-program", 1, "no such program in PATH"}}) {
    const Outcome outcome = run_hotline({"record", "-N", "--", command}, here);
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    expect_untouched();
  }
}

TEST_F(Start, TheViewsKeepEarlierRecordingsToo) {
  for (const char* line : {"#!/bin/sh\r\n", "#!/usr/bin/env sh\r\n"}) {
    for (const Arguments& view : {Arguments{"top"}, {"c2c"}, {"c2c", "top"}, {"c2c", "record"}}) {
      const Outcome outcome =
          run_hotline(view + Arguments{"-o", "perf.data", "--", executable("dos", line)}, here);
      EXPECT_THAT(outcome.err, HasSubstr("carriage return"));
      expect_untouched();
    }
  }
}

TEST_F(Start, AScriptWithNoInterpreterLineRunsAndItsFailureIsARun) {
  EXPECT_EQ(run_hotline({"record", "-N", executable("bare", "exit 9\n")}, here).status, 9);
  EXPECT_EQ(folder.read("perf.data.old"), "newer");
}

TEST_F(Start, OfRecordersThatRaceOneRunsAndTheOthersSaySo) {
  std::list<Subprocess> racers;
  for (int count = 0; count < 3; ++count) {
    racers.emplace_back(hotline_with({"record", "-N", burn(), "60000"}), here);
  }
  const auto has_lost = [](const Subprocess& racer) {
    return racer.err().find("another recorder is writing perf.data") != std::string::npos;
  };
  ASSERT_TRUE(eventually([&] { return std::ranges::count_if(racers, has_lost) == 2; }));
  ASSERT_TRUE(has_been_replaced());
  EXPECT_EQ(run_hotline({"record", "-N", "true"}, here).status, 1);
  for (Subprocess& racer : racers) {
    const bool lost = has_lost(racer);
    if (!lost) racer.signal(SIGINT);
    const Outcome outcome = racer.wait();
    EXPECT_EQ(outcome.status, lost ? 1 : 0);
    EXPECT_EQ(outcome.out, lost ? "" : "burning\n");
  }
  EXPECT_THAT(rows_in(file, "sym"), Contains(Key("[.] heavy")));
  EXPECT_EQ(folder.read("perf.data.old"), "newer");
}

TEST_F(Start, ARecordingThatIsMovedOrRemovedIsFoundAgain) {
  for (const char* deed : {"mv perf.data moved", "rm perf.data"}) {
    fs::remove(file);
    const std::string script =
        std::string("$0 50; until [ -e perf.data ]; do sleep 0.01; done; ") + deed;
    const Outcome outcome = run_hotline({"record", "-q", "-N", "sh", "-c", script, burn()}, here);
    ASSERT_THAT(outcome.err, HasSubstr("this recording is in "));
    const std::string path(trim(outcome.err.substr(outcome.err.rfind(' '))));
    EXPECT_THAT(rows_in(path, "sym", here), Contains(Key("[.] heavy")));
  }
}

TEST_F(Start, NothingIsLostIfTheEarlierRecordingCannotBeMoved) {
  fs::remove(folder / "perf.data.old");
  fs::create_directory(folder / "perf.data.old");
  const Outcome outcome = run_hotline({"record", "-q", "-N", burn(), "50"}, here);
  ASSERT_THAT(outcome.err, HasSubstr("cannot keep perf.data as perf.data.old"));
  EXPECT_EQ(folder.read("perf.data"), "newer");
  const std::string path(trim(outcome.err.substr(outcome.err.rfind(' '))));
  EXPECT_THAT(rows_in(path, "sym", here), Contains(Key("[.] heavy")));
}

}  // namespace
}  // namespace hotline::test::start_test

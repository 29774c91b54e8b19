#include <csignal>

#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "support/programs.h"
#include "support/work_folder.h"

namespace hotline::test::rotation_test {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::HasSubstr;
using testing::Key;
using testing::Not;

class Rotation : public InWorkFolder {
 protected:
  static std::string burn() { return build_program("capture/burn.c"); }
};

// With a period of one, each page is exactly one sample, and has an address of its own.
TEST_F(Rotation, NeitherLosesNorDoublesASample) {
  const Outcome outcome = hotline(
      {"record", "-e", "faults:u", "-c", "1", "-d", "--switch-output=100K,100ms", "sh", "-c",
       "for turn in 1 2 3 4 5 6 7 8; do $0 2000 8; done", build_program("capture/touch_pages.c")});
  ASSERT_THAT(outcome.err, Not(HasSubstr("lost")));
  ASSERT_GE(dated_files().size(), 4) << outcome;
  std::set<std::string> distinct;
  size_t touched = 0;
  for (const std::string& piece : dated_files()) {
    const std::string text = output({"script", "-i", piece, "-F", "comm,pid,addr,ip,sym"});
    for (const std::string_view line : split(text, '\n')) {
      if (!line.starts_with("touch_pages") || !line.ends_with(" main")) continue;
      ++touched;
      distinct.emplace(line);
    }
  }
  EXPECT_EQ(distinct.size(), touched);
  // The first instruction of main() may also fault.
  EXPECT_THAT(touched, testing::AllOf(testing::Ge(16'000), testing::Le(16'016)));
  EXPECT_FALSE(fs::exists(folder / "perf.data"));
}

TEST_F(Rotation, EachPieceStandsAloneInHotlineAndInPerf) {
  NEEDS(program("perf"));
  fs::copy_file(burn(), folder / "burn");
  // The subshell has only its parent's mappings.
  output({"record", "-g", "-F", "1000", "--switch-output=300ms", "sh", "-c",
          "(i=0; while [ $i -lt 400000 ]; do i=$((i+1)); done) & ./burn 1200; wait"});
  fs::remove(folder / "burn");
  const std::vector<std::string> pieces = dated_files();
  ASSERT_GE(pieces.size(), 3);
  for (const std::string& piece : std::span(pieces).first(3)) {
    SCOPED_TRACE(piece);
    const SampleCounts objects = rows(piece, "comm,dso");
    EXPECT_EQ(objects, rows(piece, "comm,dso", "perf"));
    EXPECT_THAT(objects,
                Not(Contains(Key(testing::AnyOf(HasSubstr("unknown"), testing::StartsWith(":"))))));
    EXPECT_GT(rows(piece)["[.] heavy"], 0);
    EXPECT_EQ(rows(piece)["[.] heavy"], rows(piece, "sym", "perf")["[.] heavy"]);
    EXPECT_THAT(output({"export", "--format", "folded", "-i", piece}),
                HasSubstr("main;work;heavy"));
  }
  EXPECT_THAT(output({"report", "-i", pieces[2]}),
              testing::ContainsRegex("[^.0-9][0-9]{3} ms elapsed"));
}

TEST_F(Rotation, LaterPiecesNamePythonAndJavaScript) {
  NEEDS(no_sanitizer());
  NEEDS(file(debian_python()));
  NEEDS(program("node"));
  for (const auto& [command, function] : std::vector<std::pair<Arguments, std::string>>{
           {{debian_python(), source_path("tests/programs/runtimes/two_paths.py"), "2"},
            ";main;plain"},
           {{"node", source_path("tests/programs/node/paths.js"), "2"}, "[paths.js];main"}}) {
    output(Arguments{"record", "--switch-output=600ms"} + command);
    const std::vector<std::string> pieces = dated_files();
    ASSERT_GE(pieces.size(), 3);
    EXPECT_THAT(output({"export", "--format", "folded", "-i", pieces[2]}), HasSubstr(function));
    for (const std::string& piece : pieces) fs::remove(folder / piece);
  }
}

TEST_F(Rotation, ASignalSwitchesAndOnlyTheLatestStay) {
  Subprocess recorder(
      {hotline_program(), "record", "--switch-output", "--switch-max-files", "2", burn(), "100000"},
      here);
  ASSERT_TRUE(eventually([&] { return recorder.out() == "burning\n"; }));
  const std::string foreign = folder.write("perf.data.1999010100000000", "of an earlier run");
  for (long pieces = 1; pieces <= 3; ++pieces) {
    recorder.signal(SIGUSR2);
    ASSERT_TRUE(eventually([&] {
      const std::string said = recorder.err();
      return std::ranges::count(split(said, ' '), "wrote") == pieces;
    })) << recorder.err();
  }
  recorder.signal(SIGINT);
  const Outcome outcome = recorder.wait();
  ASSERT_EQ(dated_files().size(), 2);
  EXPECT_THAT(split(outcome.err, '\n'), Contains(HasSubstr(dated_files().back())));
  EXPECT_TRUE(fs::exists(foreign));
}

TEST_F(Rotation, MaxSizeLeavesNoEmptyPieceInPlaceOfTheLast) {
  output({"record", "-F", "4000", "--switch-output=10K", "--switch-max-files", "1", "--max-size",
          "60K", burn(), "100000"});
  ASSERT_EQ(dated_files().size(), 1);
  EXPECT_GT(rows(dated_files().front())["[.] heavy"], 50);
}

TEST_F(Rotation, AKilledRecorderLeavesItsOpenPieceReadable) {
  NEEDS(program("perf"));
  Subprocess recorder(
      {hotline_program(), "record", "-F", "2000", "--switch-output=signal", burn(), "100000"},
      here);
  ASSERT_TRUE(eventually([&] { return recorder.out() == "burning\n"; }));
  recorder.signal(SIGUSR2);
  ASSERT_TRUE(eventually([&] {
    std::error_code between_pieces;
    const auto size = fs::file_size(folder / "perf.data", between_pieces);
    return dated_files().size() == 1 && !between_pieces && size > 40'000 &&
           size > fs::file_size(folder / dated_files()[0]);
  }));
  recorder.signal(SIGKILL);
  recorder.wait();
  EXPECT_GT(rows("perf.data")["[.] heavy"], 100);
  EXPECT_GT(rows("perf.data", "sym", "perf")["[.] heavy"], 100);
  EXPECT_GT(rows(dated_files().front())["[.] heavy"], 0);
}

}  // namespace
}  // namespace hotline::test::rotation_test

// Source lines: what they are charged with, where they are found, and how they are shown.

#include <filesystem>
#include <map>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "analysis/annotation/source_file.h"
#include "annotate/fixtures.h"
#include "base/file.h"
#include "base/string_tools.h"
#include "support/programs.h"
#include "support/requirements.h"

namespace hotline::test::annotate::source_test {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

TEST(AnnotateSource, InterleavesOnlyWhatTheUserWrote) {
  const TempDir folder;
  const Arguments command{"annotate", "-i", ledger_recording(folder, build_program("ledger.cpp")),
                          "settle", "--as-sampled"};
  const Outcome outcome = run_hotline(command + Arguments{"--stdio2", "-l"});
  EXPECT_THAT(outcome.out, AllOf(ContainsRegex("Sorted summary[^%]*\n  100.00 ledger.cpp:17\n"),
                                 HasSubstr("for (const long amount : amounts)"),
                                 HasSubstr("return larger / (amount | 3);"), Not(HasSubstr("_M_")),
                                 Not(HasSubstr("__a"))));
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(run_hotline(command + Arguments{"-l"}).out,
              ContainsRegex("idivq +%[a-z0-9]+ // ledger.cpp:17"));
  EXPECT_THAT(run_hotline(command + Arguments{"--no-source"}).out,
              AllOf(HasSubstr("idivq"), Not(HasSubstr("amount"))));
}

TEST(AnnotateSource, InlineChainsEqualLlvmSymbolizers) {
  NEEDS(program("llvm-symbolizer-19"));
  const TempDir folder;
  const std::string program = build_program("ledger.cpp");
  const nlohmann::json main = annotated_function({"-i", ledger_recording(folder, program), "main"});
  Arguments oracle{"llvm-symbolizer-19", "--obj=" + program, "--output-style=JSON"};
  for (const auto& instruction : main["instructions"]) oracle.push_back(instruction["address"]);
  const auto answers = nlohmann::json::parse(output_of(oracle));
  ASSERT_EQ(answers.size(), main["instructions"].size());

  size_t deepest = 0;
  for (size_t index = 0; index < answers.size(); ++index) {
    std::vector<int> theirs;
    for (const auto& frame : answers[index]["Symbol"]) theirs.push_back(frame["Line"]);
    std::vector<int> ours;
    for (int place = main["instructions"][index]["place"]; place >= 0;
         place = main["places"][place].value("inlined_at", -1)) {
      ours.push_back(main["places"][place].value("line", 0));
    }
    EXPECT_EQ(ours, theirs) << main["instructions"][index];
    deepest = std::max(deepest, ours.size());
  }
  EXPECT_GT(deepest, 3);
}

TEST(AnnotateSource, LinesCarryInlinedCodeAndCallees) {
  const TempDir folder;
  const nlohmann::json settle =
      annotated_function({"-i", ledger_recording(folder, build_program("ledger.cpp")), "settle"});
  std::map<int, std::pair<int, int>> self_and_total;
  for (const auto& place : settle["places"]) {
    const auto& cost = place["costs"][0];
    if (cost["total_samples"] != 0)
      self_and_total[place["line"]] = {cost["samples"], cost["total_samples"]};
  }
  const decltype(self_and_total) expected{{17, {60, 60}}, {25, {0, 60}}, {27, {0, 40}}};
  EXPECT_EQ(self_and_total, expected);
}

// tally.c, built in a folder of its own so that it can be moved and edited.
class AnnotateOwnSource : public testing::Test {
 protected:
  void build(const std::string& compiler) {
    fs::create_directory(folder_ / "old");
    folder_.write("old/tally.c", *read_file(source_path("tests/programs/tally.c")));
    output_of({compiler, "-O2", "-g", source_, "-o", folder_ / "tally"});
    RecordingBuilder recording;
    recording.add({.ip = recording.map_binary(100, folder_ / "tally").address_of("tally")});
    recording_ = recording.write(folder_ / "perf.data");
  }
  Outcome annotate(const Arguments& options = {}) const {
    return run_hotline(Arguments{"annotate", "-i", recording_, "--stdio2"} + options);
  }
  void make_source_newer() const {
    fs::last_write_time(source_, fs::last_write_time(folder_ / "tally") + std::chrono::seconds(10));
  }

  TempDir folder_;
  std::string source_ = folder_ / "old/tally.c";
  std::string recording_;
};

TEST_F(AnnotateOwnSource, IsCheckedByDateAndFoundWhereverItMoved) {
  build("gcc");
  make_source_newer();
  EXPECT_THAT(annotate().err, HasSubstr(source_ + " is newer than the binary"));

  fs::rename(folder_ / "old", folder_ / "new");
  const Outcome missing = annotate();
  EXPECT_EQ(missing.status, 0);
  EXPECT_THAT(missing.out, HasSubstr("tally.c:8"));
  EXPECT_THAT(missing.err, AllOf(HasSubstr(source_), HasSubstr("--source-map OLD=NEW"),
                                 HasSubstr("--prefix-strip")));

  const auto has_source = HasSubstr("note(values[index]);");
  EXPECT_THAT(annotate({"--source-map", folder_ / "old=" + folder_ / "new"}).out, has_source);
  EXPECT_THAT(annotate({"--source-map", folder_ / "ol=" + folder_ / "new"}).out, Not(has_source));
  const std::string depth = std::to_string(split(folder_ / "old", '/').size());
  EXPECT_THAT(annotate({"--prefix", folder_ / "new", "--prefix-strip", depth}).out, has_source);
}

TEST_F(AnnotateOwnSource, IsCheckedByItsChecksumWhereThereIsOne) {
  NEEDS(program("clang-19"));
  build("clang-19");
  make_source_newer();
  EXPECT_EQ(annotate().err, "");
  folder_.write("old/tally.c", "\n" + folder_.read("old/tally.c"));
  EXPECT_THAT(annotate().err, HasSubstr(source_ + " fails its DWARF checksum"));
}

TEST(SourceFile, KeepsLinesAndColumns) {
  const TempDir folder;
  const std::string path =
      folder.write("a.c", "\xef\xbb\xbfint\tx;\r\n\r\ncaf\xe9\t1\r\n漢字\t2\n\x1b[2J\\x\t3");
  const analysis::SourceFile file(path, {}, {});
  ASSERT_EQ(file.line_count(), 5);
  EXPECT_EQ(file.line(1), "int     x;");
  EXPECT_EQ(file.line(2), "");
  EXPECT_EQ(file.line(3), "caf\uFFFD    1");
  EXPECT_EQ(file.line(4), "漢字    2");
  EXPECT_EQ(file.line(5), "\uFFFD[2J\\x  3");
  EXPECT_EQ(file.line(6), "");
}

TEST(SourceFile, MovesWholeFoldersOnly) {
  const analysis::SourcePaths paths{.moved = {{"/build/", "/home/me"}, {".", "/src/glibc"}}};
  EXPECT_EQ(paths.locate("/build/x/../a.c"), "/home/me/a.c");
  EXPECT_EQ(paths.locate("/builder/a.c"), "/builder/a.c");
  EXPECT_EQ(paths.locate("./malloc/malloc.c"), "/src/glibc/malloc/malloc.c");
  EXPECT_EQ((analysis::SourcePaths{.prefix = "/p", .prefix_strip = 9}.locate("/a/b/c.c")),
            "/p/c.c");
}

}  // namespace hotline::test::annotate::source_test

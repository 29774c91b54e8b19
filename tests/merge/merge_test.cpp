#include <filesystem>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/known_profile.h"
#include "support/programs.h"
#include "support/recording_builder.h"
#include "support/terminal.h"

namespace hotline::test::merge {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using Rows = std::vector<std::pair<std::string, int>>;

class Merge : public testing::Test {
 protected:
  Arguments inputs() { return {"-i", one.write(folder / "one"), "-i", two.write(folder / "two")}; }

  json report(const Arguments& more) {
    return json::parse(
        output_of(Arguments{hotline_program(), "report", "--format", "json"} + inputs() + more));
  }

  Rows rows(const std::string& column, const Arguments& more, int table = 0) {
    const json document = report(more);
    Rows rows;
    for (const json& row : document["tables"][table]["rows"])
      rows.emplace_back(row[column], row["samples"]);
    return rows;
  }

  std::string copy_of_program(const std::string& name) {
    std::filesystem::copy_file(program, folder / name);
    return folder / name;
  }

  TempDir folder;
  std::string program = build_program("known_profile.cpp");
  RecordingBuilder one;
  RecordingBuilder two;
};

TEST_F(Merge, OneBuildIsOneObjectWhereverItWasLoaded) {
  const MappedBinary first = one.map_binary(100, program);
  two.map_binary(7, build_program("tally.c"));
  const MappedBinary second = two.map_binary(7, copy_of_program("renamed"));
  ASSERT_NE(first.address_of("heavy"), second.address_of("heavy"));
  one.add({.ip = first.address_of("heavy"), .count = 30});
  one.add({.ip = first.address_of("light"), .count = 5});
  two.add({.pid = 7, .ip = second.address_of("heavy"), .count = 20});
  EXPECT_THAT(rows("symbol", {"-s", "dso,sym"}), ElementsAre(Pair("heavy", 50), Pair("light", 5)));
  EXPECT_EQ(report({})["samples"], 55);
  EXPECT_THAT(output_of(Arguments{hotline_program(), "annotate", "--stdio", "heavy"} + inputs()),
              HasSubstr("50 samples"));
}

TEST_F(Merge, APathThatLeadsNowhereIsNamedByAnotherOfTheSameBuild) {
  const std::string gone = copy_of_program("gone");
  one.add({.ip = one.map_binary(100, gone).address_of("light"), .count = 3});
  two.add({.ip = two.map_binary(100, program).address_of("heavy"), .count = 2});
  std::filesystem::remove(gone);
  EXPECT_THAT(rows("symbol", {"-s", "sym"}), ElementsAre(Pair("light", 3), Pair("heavy", 2)));
}

TEST_F(Merge, AnotherBuildAtTheSamePathLendsNoName) {
  const std::string path = copy_of_program("server");
  one.add({.ip = one.map_binary(100, path).address_of("heavy"), .count = 3});
  std::filesystem::remove(path);
  std::filesystem::copy_file(build_program("known_profile.cpp", {.flags = {"-O0"}}), path);
  two.add({.ip = two.map_binary(100, path).address_of("light"), .count = 2});
  EXPECT_THAT(rows("symbol", {"-s", "sym"}),
              ElementsAre(Pair(testing::StartsWith("0x"), 3), Pair("light", 2)));
}

TEST_F(Merge, EqualPidsOfTwoHostsStayApart) {
  one.add_thread(100, 100, "web");
  two.add_thread(100, 100, "database");
  one.add({.ip = 0x1000, .count = 3});
  two.add({.ip = 0x1000, .count = 2});
  EXPECT_THAT(rows("thread", {"-s", "tid"}), ElementsAre(Pair("web", 3), Pair("database", 2)));
  EXPECT_THAT(rows("process", {"-s", "tgid"}), ElementsAre(Pair("web", 3), Pair("database", 2)));
}

TEST_F(Merge, EventsMayComeInAnyOrder) {
  one.add_event("cpu-clock");
  one.add_event("page-faults");
  two.add_event("page-faults");
  two.add_event("cpu-clock");
  const MappedBinary first = one.map_binary(100, program);
  const MappedBinary second = two.map_binary(100, program);
  one.add({.ip = first.address_of("heavy"), .event = 0, .count = 8});
  one.add({.ip = first.address_of("light"), .event = 1, .count = 4});
  two.add({.ip = second.address_of("light"), .event = 0, .count = 2});
  two.add({.ip = second.address_of("heavy"), .event = 1, .count = 1});
  EXPECT_THAT(rows("symbol", {"-s", "sym"}, 0), ElementsAre(Pair("heavy", 9)));
  EXPECT_THAT(rows("symbol", {"-s", "sym"}, 1), ElementsAre(Pair("light", 6)));
}

TEST_F(Merge, DifferentEventsAreRefused) {
  one.add_event("cpu-clock");
  two.add_event("cpu-clock");
  two.add_event("page-faults");
  const Outcome outcome = run_hotline(Arguments{"report"} + inputs());
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err,
              testing::ContainsRegex("different events: .*one has samples of "
                                     "cpu-clock, and .*two of cpu-clock and page-faults"));
  EXPECT_EQ(outcome.out, "");
}

TEST_F(Merge, SharesAllowForDifferentRates) {
  one.add({.ip = one.map_binary(100, program).address_of("heavy"), .period = 3000, .count = 10});
  two.add({.ip = two.map_binary(100, program).address_of("light"), .period = 100, .count = 100});
  const json first = report({"-s", "sym"})["tables"][0]["rows"][0];
  EXPECT_EQ(first["symbol"], "heavy");
  EXPECT_EQ(first["percent"], 75.0);
}

constexpr u64 usual_text = 0xffffffff81000000;
constexpr u64 moved_text = 0xffffffff9a400000;
constexpr const char* kallsyms =
    "ffffffff81000000 T _text\nffffffff81001000 T do_work\nffffffff81002000 T do_more\n"
    "ffffffff81003000 T _etext\n";

TEST_F(Merge, OneKernelIsOneObjectWhereverItWasLoaded) {
  one.map_kernel(usual_text);
  two.map_kernel(moved_text);
  one.add({.ip = usual_text + 0x1010, .count = 5});
  two.add({.ip = moved_text + 0x1020, .count = 4});
  two.add({.ip = moved_text + 0x2000, .count = 3});
  EXPECT_THAT(rows("symbol", {"-s", "sym", "--kallsyms", folder.write("kallsyms", kallsyms)}),
              ElementsAre(Pair("do_work", 9), Pair("do_more", 3)));
}

TEST_F(Merge, EachKernelHasItsOwnNames) {
  const auto describe = [&](RecordingBuilder& recording, u8 byte, const std::string& function) {
    const BuildId id(ByteBuffer(BuildId::max_size, byte));
    recording.run.build_ids.push_back({"[kernel.kallsyms]", id, records::CpuMode::kernel});
    const std::string entry =
        fmt::format("cache/.build-id/{}/{}", id.hex().substr(0, 2), id.hex().substr(2));
    std::filesystem::create_directories(folder / entry);
    folder.write(entry + "/kallsyms",
                 fmt::format("ffffffff81000000 T _text\nffffffff81001000 T {}\n"
                             "ffffffff81003000 T _etext\n",
                             function));
    recording.map_kernel(usual_text);
    recording.add({.ip = usual_text + 0x1010, .count = byte});
  };
  describe(one, 5, "in_first");
  describe(two, 4, "in_second");
  EXPECT_THAT(rows("symbol", {"-s", "sym", "--buildid-dir", folder / "cache"}),
              ElementsAre(Pair("in_first", 5), Pair("in_second", 4)));

  const Outcome outcome =
      run_hotline(Arguments{"report", "--kallsyms", folder.write("kallsyms", kallsyms)} + inputs());
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("--kallsyms describes one kernel"));
}

TEST_F(Merge, ARecordingWithoutCallGraphsIsNamed) {
  one.add_event("cpu-clock");
  two.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN);
  one.add({.ip = one.map_binary(100, program).address_of("heavy"), .count = 3});
  const MappedBinary second = two.map_binary(100, program);
  two.add({.ip = second.address_of("heavy"), .callers = {second.address_of("main") + 7}});
  const json document = report({"-s", "sym"});
  EXPECT_THAT(document["notices"].dump(), HasSubstr("one has no call graphs"));
  EXPECT_EQ(document["tables"][0]["rows"][0]["children"]["samples"], 4);
  EXPECT_EQ(document["tables"][0]["rows"][1]["children"]["samples"], 1);
}

TEST(MergeWithItself, DoublesEveryCountAndKeepsEveryShare) {
  const KnownProfile known({.stacks = true, .page_faults = true});
  const Arguments report =
      Arguments{hotline_program(), "report", "--format", "json"} + known.input();
  const json once = json::parse(output_of(report)).flatten();
  const json twice = json::parse(output_of(report + Arguments{"-i", known.path()})).flatten();
  ASSERT_EQ(once.size(), twice.size());
  for (const auto& [path, value] : once.items()) {
    if (path == "/cpu_seconds" || path == "/elapsed_seconds") {
      EXPECT_NEAR(twice[path].get<double>(), 2 * value.get<double>(), 1e-3) << path;
      continue;
    }
    const bool is_count = path.ends_with("samples") || path.ends_with("period");
    EXPECT_EQ(twice[path], is_count ? json(2 * value.get<u64>()) : value) << path;
  }
}

TEST_F(Merge, ACommandThatCannotMergeLeavesNoRecordingOut) {
  one.add({.ip = one.map_binary(100, program).address_of("heavy")});
  two.add({.ip = two.map_binary(100, program).address_of("light")});
  const Arguments both = inputs();
  for (const Arguments& command :
       std::vector<Arguments>{{"timeline"}, {"script"}, {"c2c", "report"}, {"archive"}}) {
    const Outcome outcome =
        run(Arguments{hotline_program()} + command + both, {.folder = folder.path()});
    EXPECT_NE(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr("reads one recording, and -i names two")) << outcome;
    EXPECT_EQ(outcome.out, "");
  }
  EXPECT_THAT(output_of({hotline_program(), "script", "-i", both[1], "-i", both[1]}),
              HasSubstr("heavy"));
}

TEST_F(Merge, TheBrowserAnnotatesAndListsTheSamplesOfAll) {
  one.add_thread(100, 100, "web");
  two.add_thread(100, 100, "database");
  one.add({.ip = one.map_binary(100, program).address_of("heavy"), .count = 2});
  two.add({.ip = two.map_binary(100, program).address_of("heavy")});
  const Terminal terminal(Arguments{hotline_program(), "report", "-s", "sym"} + inputs());
  ASSERT_TRUE(terminal.shows("100.00%.* heavy"));
  terminal.press({"a"});
  ASSERT_TRUE(terminal.shows("3 samples"));
  terminal.press({"r"});
  ASSERT_TRUE(terminal.shows("Show the samples"));
  terminal.press({"Enter"});
  EXPECT_TRUE(terminal.shows("web +100 .* heavy"));
  EXPECT_TRUE(terminal.shows("database +100 .* heavy"));
}

}  // namespace hotline::test::merge

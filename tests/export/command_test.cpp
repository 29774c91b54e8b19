#include <filesystem>

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/string_tools.h"
#include "export/fixtures.h"
#include "support/known_profile.h"
#include "support/programs.h"
#include "support/requirements.h"
#include "support/sample_counts.h"
#include "support/terminal.h"

namespace hotline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::vector<std::string> files_in(const TempDir& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    names.push_back(entry.path().filename());
  }
  return names;
}

long weight_in_folded(const Arguments& input) {
  long samples = 0;
  const std::string folded = exported("folded", input);
  for (const std::string_view line : split(folded, '\n')) {
    samples += *parse_number<long>(line.substr(line.rfind(' ') + 1));
  }
  return samples;
}

// In the table of -raw, each sample's line has counts and periods by turns, and then a colon.
long samples_in_pprof(const Arguments& input) {
  const std::string raw = read_with_pprof(exported("pprof", input), {"-raw", "-symbolize=none"});
  long samples = 0;
  for (const std::string_view line :
       split(std::string_view(raw).substr(0, raw.find("\nLocations")), '\n')) {
    const std::vector<std::string_view> values = split(line.substr(0, line.find(':')), ' ');
    for (size_t index = 0; index < values.size(); index += 2) {
      samples += parse_number<long>(values[index]).value_or(0);
    }
  }
  return samples;
}

void expect_totals_of_report(const Arguments& input) {
  const long total =
      total_of(count_samples(Arguments{hotline_program(), "report"} + input, "comm"));
  const nlohmann::json page = data_of_page(exported("html", input));
  long in_page = 0;
  for (const nlohmann::json& event : page["events"]) {
    const nlohmann::json& scope = event["scopes"][0];
    in_page += scope["samples"].get<long>();
    EXPECT_EQ(samples_in_flame(scope["callersFirst"]), scope["samples"]);
    EXPECT_THAT(weight_in_folded(input + Arguments{"-e", event["name"]}),
                testing::AnyOf(scope["samples"].get<long>(), scope["period"].get<long>()));
  }
  long in_firefox = 0;
  const nlohmann::json firefox = nlohmann::json::parse(exported("firefox", input));
  for (const nlohmann::json& thread : firefox["threads"]) {
    in_firefox += std::ssize(thread["samples"]["stack"]);
  }
  EXPECT_EQ(in_page, total);
  EXPECT_EQ(in_firefox, total);
  EXPECT_EQ(samples_in_pprof(input), total);
}

TEST(ExportTotals, EqualTheReportsWithFiltersAndMerging) {
  NEEDS(program("go"));
  const KnownProfile profile({.stacks = true, .page_faults = true});
  const KnownProfile other({.stacks = true, .page_faults = true});
  for (const Arguments& more : {Arguments{},
                                {"--cpu", "1"},
                                {"--pid", "200"},
                                {"--time", "0%-50%"},
                                {"-i", other.path()}}) {
    SCOPED_TRACE(testing::PrintToString(more));
    expect_totals_of_report(profile.input() + more);
  }
}

TEST(ExportTotals, EqualTheReportsForTheDeepestStacks) {
  NEEDS(program("go"));
  const TempDir folder;
  expect_totals_of_report(write_sprawling_recording(
      folder, {.count = 2, .depth = 8000, .functions = 9, .name_length = 4}));
}

// heavy() has a fifth of the samples, and nine tenths of the period.
TEST(ExportShares, AreOfPeriodsWhereThoseDiffer) {
  NEEDS(program("go"));
  const TempDir folder;
  for (const std::string event : {"page-faults", "cpu-clock"}) {
    RecordingBuilder recording;
    recording.add_event(event);
    recording.add_thread(100, 100, "shop");
    const MappedBinary binary = recording.map_binary(100, build_program("known_profile.cpp"));
    recording.add({.ip = binary.address_of("heavy"), .period = 4'500'000, .count = 2});
    recording.add({.ip = binary.address_of("serve"), .period = 125'000, .count = 8});
    const Arguments input{"-i", recording.write(folder / "perf.data")};

    EXPECT_EQ(exported("folded", input), "shop;heavy 9000000\nshop;serve 1000000\n");
    EXPECT_THAT(read_with_pprof(exported("pprof", input), {"-top"}),
                testing::ContainsRegex("90.00% +heavy\n"));
    const nlohmann::json scope = data_of_page(exported("html", input))["events"][0]["scopes"][0];
    EXPECT_EQ(scope["functions"][0]["self"], 9'000'000);
    EXPECT_EQ(scope["period"], 10'000'000);
    const nlohmann::json samples =
        nlohmann::json::parse(exported("firefox", input))["threads"][0]["samples"];
    const bool is_clock = event == "cpu-clock";
    EXPECT_EQ(samples["weightType"], is_clock ? "tracing-ms" : "samples");
    EXPECT_EQ(samples["weight"].front(), is_clock ? 4.5 : 4'500'000);
    EXPECT_EQ(samples["weight"].back(), is_clock ? 0.125 : 125'000);
  }
}

class ExportTotalsOfPublicRecordings : public testing::TestWithParam<std::string> {};

TEST_P(ExportTotalsOfPublicRecordings, EqualTheReports) {
  NEEDS(program("go"));
  NEEDS(shared_recordings());
  expect_totals_of_report({"-f", "-i", shared_recording(GetParam())});
}

INSTANTIATE_TEST_SUITE_P(Kinds, ExportTotalsOfPublicRecordings,
                         testing::Values("callchain-systemwide-3.8.data", "group-desc-4.14.data",
                                         "aarch64-3events-4.0.data", "zero-samples-4.4.data",
                                         "mem-c2c-make-cometlake-6.15.data",
                                         "pipe-throttle-3.4.data"));

TEST(ExportCommand, TakesTheFormatFromTheFilesName) {
  const KnownProfile profile;
  const TempDir folder;
  for (const auto& [name, start] : {std::pair{"a.html", "<!doctype html>"},
                                    {"a.pb.gz", "\x1f\x8b"},
                                    {"a.json", "{\"meta\""},
                                    {"a.folded", "other;"}}) {
    const Outcome outcome = run_hotline(Arguments{"export", "-o", folder / name} + profile.input());
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(folder.read(name), StartsWith(start));
  }
}

TEST(ExportCommand, ExplainsMistakes) {
  const KnownProfile profile;
  const TempDir folder;
  std::filesystem::create_symlink(folder.write("kept", "kept"), folder / "link.html");
  const auto expect_failure = [&](const Arguments& arguments, int status, const char* message) {
    const Outcome outcome = run_hotline(Arguments{"export"} + profile.input() + arguments);
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "");
  };
  expect_failure({}, 2, "add --format html, svg, pprof, firefox or folded");
  expect_failure({"--format", "png"}, 2, "unknown format 'png'");
  expect_failure({"--format", "html", "out.html"}, 2, "the output with -o");
  expect_failure({"--format", "html", "-e", "cycles"}, 1, "choose from cpu-clock");
  expect_failure({"--format", "html", "-o", folder.path()}, 1, "it is a folder");
  expect_failure({"-o", folder / "no/a.html"}, 1, "No such file or directory");
  expect_failure({"-o", folder / "link.html"}, 1, "it is a symbolic link");
  expect_failure({"--format", "html", "-o", profile.path()}, 1, "the recording that is being read");
  expect_failure({"--format", "html", "-o", "/dev/full"}, 1, "No space left on device");
  EXPECT_EQ(folder.read("kept"), "kept");
  EXPECT_EQ(weight_in_folded(profile.input()), 100);
}

TEST(ExportCommand, AFailureLeavesTheOldFileAsItWas) {
  const KnownProfile profile({.stacks = true});
  const TempDir inputs;
  const TempDir folder;
  const std::string output = folder.write("out", "the old export");
  for (const std::string format : {"html", "pprof", "firefox", "folded"}) {
    const Arguments command{hotline_program(), "export", "--format", format, "-o", output};
    const Outcome unread = run(command + Arguments{"-i", inputs.write("notes", "no recording")});
    EXPECT_EQ(unread.status, 1) << unread;
    // The limit stands for a disk that fills part-way.
    const Outcome unwritten =
        run(Arguments{"env", "--ignore-signal=XFSZ", "prlimit", "--fsize=300"} + command +
            profile.input());
    EXPECT_EQ(unwritten.status, 1) << unwritten;
    EXPECT_THAT(unwritten.err, HasSubstr("cannot write"));
    EXPECT_EQ(folder.read("out"), "the old export");
    EXPECT_THAT(files_in(folder), ElementsAre("out"));
  }
}

TEST(ExportCommand, WritesIntoAPipeWithoutReplacingIt) {
  const KnownProfile profile;
  const TempDir folder;
  const std::string pipe = folder / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  Subprocess reader({"cat", pipe});
  exported("folded", profile.input() + Arguments{"-o", pipe});
  EXPECT_EQ(reader.wait().out, exported("folded", profile.input()));
  EXPECT_TRUE(std::filesystem::is_fifo(pipe));
}

TEST(ExportCommand, SparesTheTerminalAllButFoldedStacks) {
  const KnownProfile profile;
  const Arguments command = Arguments{hotline_program(), "export"} + profile.input();
  EXPECT_TRUE(Terminal(command + Arguments{"--format", "pprof"}).shows("name a file with -o"));
  EXPECT_TRUE(Terminal(command + Arguments{"--format", "folded"}).shows("shop;heavy 40"));
}

}  // namespace
}  // namespace hotline::test

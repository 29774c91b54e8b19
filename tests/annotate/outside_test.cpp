// Against perf and objdump, on real runs and for other architectures.

#include <map>
#include <regex>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "annotate/fixtures.h"
#include "base/string_tools.h"
#include "support/programs.h"
#include "support/requirements.h"
#include "support/terminal.h"

namespace hotline::test::annotate::outside_test {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

// From each instruction of a --stdio2 listing: its figures, label and arrow, in their columns.
std::vector<std::string> margins_of(const std::string& listing, size_t columns) {
  const std::regex instruction(fmt::format(
      "^([ 0-9.]{{{}}} (?:[ 0-9a-f]{{2}}:|   ) (?:  |↑ |↓ |→ |← ))[a-z].*", 7 * columns));
  std::vector<std::string> margins;
  for (std::string_view rest = listing; !rest.empty();) {
    const std::string line(take_line(rest));
    if (std::smatch match; std::regex_match(line, match, instruction)) margins.push_back(match[1]);
  }
  return margins;
}

TEST(AnnotateAgainstPerf, SharesAreEqualInstructionForInstruction) {
  NEEDS(sampling());
  NEEDS(program("perf"));
  const TempDir folder;
  const std::string recording = folder / "perf.data";
  output_of({"perf", "record", "-N", "-e", "{cpu-clock,task-clock}", "-o", recording,
             build_program("ledger.cpp")});
  const Arguments arguments{"annotate", "-i",          recording,
                            "--stdio2", "--no-source", "ledger::settle"};
  const std::vector<std::string> ours = margins_of(run_hotline(arguments).out, 2);
  EXPECT_GT(ours.size(), 20);
  EXPECT_EQ(ours, margins_of(output_of(Arguments{"perf"} + arguments), 2));
}

TEST(AnnotateAgainstPerf, ReadsTheVdso) {
  NEEDS(sampling());
  const TempDir folder;
  const std::string recording = folder / "perf.data";
  output_of({hotline_program(), "record", "-o", recording, "--", build_program("clock_reader.c")});
  const nlohmann::json function = annotated_function({"-i", recording, "--dsos", "[vdso]"});
  EXPECT_EQ(function["dso"], "[vdso]");
  EXPECT_GT(function["statistics"]["samples"], 0);
  EXPECT_THAT(function["instructions"].dump(), testing::Not(HasSubstr(".byte")));
}

// "0.73 7": the IPC and the cycles on each branch that has both.
std::vector<std::string> block_figures(const std::string& listing) {
  const std::regex figures("([0-9]+\\.[0-9]{2}) +([0-9]+) +(?:↑|↓|→)");
  std::vector<std::string> blocks;
  for (std::sregex_iterator match(listing.begin(), listing.end(), figures), end; match != end;
       ++match) {
    blocks.push_back(match->format("$1 $2"));
  }
  return blocks;
}

TEST(SlowAnnotateAgainstNewerPerf, BlocksHaveTheSameIpcAndCycles) {
  const TempDir folder;
  const std::string recording = branch_recording(folder);
  const Arguments arguments{"annotate", "-i", recording, "--stdio2", "walk"};
  const std::vector<std::string> blocks = block_figures(run_hotline(arguments).out);
  EXPECT_EQ(blocks.size(), 3);
  EXPECT_EQ(blocks, block_figures(output_of(Arguments{newer_perf()} + arguments)));

  // perf 6.12 counts only each block's branch as covered, and not the instructions before it.
  const nlohmann::json walk = annotated_function({"-i", recording, "walk"});
  const double branches_covered = 100.0 * blocks.size() / walk["instructions"].size();
  EXPECT_THAT(
      output_of({newer_perf(), "report", "-i", recording, "--stdio", "-s", "symbol"}),
      HasSubstr(fmt::format("walk  {:.2f}  [{:5.1f}%]",
                            walk["statistics"]["average_ipc"].get<double>(), branches_covered)));

  const Terminal perf(Arguments{newer_perf(), "annotate", "-i", recording, "walk"});
  ASSERT_TRUE(perf.shows("IPC Cycle"));
  perf.press({"c"});
  for (const auto& instruction : walk["instructions"]) {
    if (!instruction.contains("cycles")) continue;
    const std::map<std::string, int> cycles = instruction["cycles"];
    EXPECT_TRUE(perf.shows(
        fmt::format(" {}\\({}/{}\\)", cycles.at("mean"), cycles.at("min"), cycles.at("max"))));
  }
}

struct Target {
  std::string name;
  std::string machine;
  std::string tool_prefix;
  Arguments flags;
};

std::ostream& operator<<(std::ostream& stream, const Target& target) {
  return stream << target.name;
}

class SlowAnnotateForeign : public testing::TestWithParam<Target> {};

TEST_P(SlowAnnotateForeign, HasFlowNamesAndSource) {
  constexpr u64 load_address = 0x400000;
  const Target& target = GetParam();
  NEEDS(program(target.tool_prefix + "gcc"));
  const std::string program =
      build_program("tally.c", {target.tool_prefix + "gcc",
                                Arguments{"-O2", "-g", "-fno-pie", "-no-pie",
                                          fmt::format("-Wl,-Ttext-segment={:#x}", load_address)} +
                                    target.flags});
  const std::vector<ObjdumpLine> expected =
      objdump_of(program, "tally", target.tool_prefix + "objdump");
  RecordingBuilder recording;
  recording.run.machine = target.machine;
  recording.add_thread(100, 100, "tally");
  recording.map(100, load_address, 1 << 20, program);
  recording.add({.ip = expected.at(3).address});
  const TempDir folder;
  const std::string path = recording.write(folder / "perf.data");

  const nlohmann::json instructions =
      annotated_function({"-i", path, "--symfs", "/"})["instructions"];
  ASSERT_EQ(instructions.size(), expected.size());
  for (size_t index = 0; index < expected.size(); ++index) {
    EXPECT_EQ(instructions[index]["address"], fmt::format("{:#x}", expected[index].address));
    EXPECT_EQ(instructions[index]["costs"][0]["samples"], index == 3 ? 1 : 0);
  }
  EXPECT_THAT(run_hotline({"annotate", "-i", path, "--symfs", "/", "--stdio2"}).out,
              AllOf(ContainsRegex("→ [a-z]+ +note\n"), HasSubstr("↑ "), HasSubstr("← ret"),
                    HasSubstr("note(values[index]);")));
}

INSTANTIATE_TEST_SUITE_P(Slow, SlowAnnotateForeign,
                         testing::Values(Target{"i386", "x86_64", "x86_64-linux-gnu-", {"-m32"}},
                                         Target{"arm64", "aarch64", "aarch64-linux-gnu-"},
                                         Target{"riscv64", "riscv64", "riscv64-linux-gnu-"}),
                         testing::PrintToStringParamName());

}  // namespace hotline::test::annotate::outside_test

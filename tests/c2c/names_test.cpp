#include <fmt/format.h>
#include <gtest/gtest.h>

#include "base/string_tools.h"
#include "c2c/memory_recording.h"
#include "support/programs.h"
#include "support/requirements.h"

namespace hotline::test::c2c::names {

class C2cNames : public testing::TestWithParam<Arguments> {};

TEST_P(C2cNames, GlobalsHeapAndStackHaveTheirFieldsAndTheUsersLines) {
  const Arguments& build = GetParam();
  NEEDS(program(build.front()));
  const std::string binary = build_program(
      "named_data.cpp", {build.front(), Arguments(build.begin() + 1, build.end()) +
                                            Arguments{"-g", "-std=c++17", "-no-pie"}});
  const std::string printed = output_of({binary});

  // Each access gets a process of its own, and fewer samples than the last, so a line of its own.
  RecordingBuilder recording = memory_recording(PERF_SAMPLE_CALLCHAIN);
  std::string expected;
  i32 pid = 200;
  for (const std::string_view line : split(printed, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    expected += fmt::format("\"{}\" \"named_data.cpp:{}\"\n", words[0], words[1]);
    recording.map_binary(++pid, binary);
    TestSample sample{.pid = pid,
                      .ip = *parse_hex(words[3]),
                      .data_address = *parse_hex(words[2]),
                      .data_source = local_hitm,
                      .count = 250 - pid};
    for (const std::string_view caller : std::span(words).subspan(4))
      sample.callers.push_back(*parse_hex(caller));
    recording.add(sample);
  }
  ASSERT_EQ(pid, 212);

  const TempDir folder;
  const nlohmann::json document = report_on(recording.write(folder / "perf.data"));
  std::string found;
  for (const nlohmann::json& line : document["lines"]) {
    found += fmt::format("{} {}\n", line["accesses"][0]["field"].dump(),
                         line["accesses"][0]["srcline"].dump());
  }
  EXPECT_EQ(found, expected);
}

INSTANTIATE_TEST_SUITE_P(Compilers, C2cNames,
                         testing::Values(Arguments{"g++", "-O0"}, Arguments{"g++", "-O2"},
                                         Arguments{"clang++-19", "-O0"},
                                         Arguments{"clang++-19", "-O2"}));
INSTANTIATE_TEST_SUITE_P(
    SlowFormats, C2cNames,
    testing::Values(Arguments{"g++", "-O2", "-gdwarf-4", "-fdebug-types-section"},
                    Arguments{"g++", "-O2", "-flto"}, Arguments{"g++", "-O2", "-gsplit-dwarf"},
                    Arguments{"clang++-19", "-O2", "-gsplit-dwarf", "-fuse-ld=lld"}));

}  // namespace hotline::test::c2c::names

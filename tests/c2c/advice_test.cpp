#include <regex>

#include <gmock/gmock.h>

#include "base/file.h"
#include "c2c/memory_recording.h"
#include "support/programs.h"
#include "support/requirements.h"

namespace hotline::test::c2c::advice {

struct Case {
  std::string file;
  Arguments compiler;
  std::string wording;  // Its one group is what goes into the source.
};

void PrintTo(const Case& one, std::ostream* output) { *output << one.file; }

nlohmann::json findings_for(const Case& one, const std::string& source) {
  const TempDir folder;
  replace_file(folder / one.file, source);
  output_of(one.compiler + Arguments{"-o", folder / "program", folder / one.file}, as_the_user());
  return nlohmann::json::parse(output_of({hotline_program(), "c2c", "--source", "timer", "--format",
                                          "json", "--", folder / "program"}))["findings"];
}

class Advice : public testing::TestWithParam<Case> {};

TEST_P(Advice, RemovesTheFindingWhenItIsFollowed) {
  const Case& one = GetParam();
  NEEDS(sampling());
  NEEDS(two_cpus());
  NEEDS(program(one.compiler.front()));
  const std::string source = *read_file(source_path("tests/programs/advice/" + one.file));
  const nlohmann::json findings = findings_for(one, source);
  ASSERT_FALSE(findings.empty());
  EXPECT_EQ(findings[0]["verdict"], "false");
  const std::string advice = findings[0]["advice"];
  std::smatch found;
  ASSERT_TRUE(std::regex_search(advice, found, std::regex(one.wording))) << advice;

  const std::regex place(R"(/\*FIX\*/( schedule.*)?)");
  EXPECT_THAT(findings_for(one, std::regex_replace(source, place, found.str(1))),
              testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(
    SoloLanguages, Advice,
    testing::Values(
        Case{"members.c",
             {"gcc", "-O2", "-g", "-pthread"},
             "Stats::hits and Stats::misses .* with (\\S+) on each"},
        Case{"elements.cpp", {"g++", "-O2", "-g"}, "Align Slot .* with (\\S+), so"},
        Case{"elements.rs", {"rustc", "-O", "-g"}, "Align Slot .* with (\\S+), so"},
        Case{"members.go", {"go", "build"}, "main.Stats::misses .* a field `(.*)` between"},
        Case{"schedule.c",
             {"gcc", "-O2", "-g", "-fopenmp"},
             "Deal cells out in blocks.* use (\\S+), with"}));

}  // namespace hotline::test::c2c::advice

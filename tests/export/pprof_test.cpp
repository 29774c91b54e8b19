#include <fmt/format.h>
#include <gmock/gmock.h>

#include "export/fixtures.h"
#include "support/known_profile.h"
#include "support/programs.h"
#include "support/requirements.h"

namespace hotline::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class PprofExport : public testing::Test {
 protected:
  void SetUp() override { NEEDS(program("go")); }

  static std::string read(const KnownProfile& profile, const Arguments& arguments) {
    return read_with_pprof(exported("pprof", profile.input()), arguments);
  }
};

TEST_F(PprofExport, HasSamplesAndThenPeriods) {
  const KnownProfile profile({.stacks = true});
  EXPECT_THAT(exported("pprof", profile.input()), testing::StartsWith("\x1f\x8b"));
  const std::string raw = read(profile, {"-raw"});
  EXPECT_THAT(raw, HasSubstr("PeriodType: cpu nanoseconds\nPeriod: 1000\n"));
  EXPECT_THAT(raw, HasSubstr("samples/count cpu/nanoseconds[dflt]\n"));

  const std::string samples = read(profile, {"-top", "-sample_index=samples"});
  EXPECT_THAT(samples, HasSubstr("100% of 100 total"));
  EXPECT_THAT(samples, ContainsRegex(" 55 +55.00% +55.00% +55 +55.00% +heavy\n"));
  EXPECT_THAT(samples, ContainsRegex(" 0 +0% +100% +15 +15.00% +recurse\n"));
  EXPECT_THAT(samples, ContainsRegex(" 0 +0% +100% +69 +69.00% +main\n"));
  EXPECT_THAT(samples, ContainsRegex("Shelf<std::map<.*>::restock\n"));
  EXPECT_THAT(read(profile, {"-top"}), HasSubstr("100% of 100us total"));
}

TEST_F(PprofExport, HasLinesAndInlining) {
  const std::string raw = read(KnownProfile(), {"-raw"});
  EXPECT_THAT(raw, ContainsRegex("M=1 bump [^\n]*known_profile.cpp:10(:0)? [^\n]*\n"
                                 " +light [^\n]*known_profile.cpp:13(:0)? "));
  EXPECT_THAT(raw, ContainsRegex("restock [^\n]*known_profile.cpp:21(:0)? s=0\\(_ZN9warehouse"));
}

TEST_F(PprofExport, HasMappingsWithBuildIdsAndTheProgramFirst) {
  const std::string program = build_program("known_profile.cpp");
  const std::string notes = output_of({"readelf", "-n", program});
  const std::string id = notes.substr(notes.find("Build ID: ") + 10, 40);
  const std::string raw = read_with_pprof(
      exported("pprof", KnownProfile().input() + Arguments{"--no-redact"}), {"-raw"});
  EXPECT_THAT(raw, ContainsRegex("Mappings\n1: [0-9a-fx/]+ " + program + " " + id +
                                 " \\[FN\\]\\[FL\\]\\[LN\\]\\[IN\\]\n"));
  EXPECT_THAT(raw, ContainsRegex("libpart.so [0-9a-f]{40} "));
  EXPECT_THAT(raw, ContainsRegex("0xffffffff81001000 M=[0-9] do_work "));
}

// In this program, as ld links it, code has the same offset in the file as address in `nm`.
TEST_F(PprofExport, AddressesLeadBackToTheCode) {
  const u64 heavy = MappedBinary(build_program("known_profile.cpp"), 0).address_of("heavy");
  const std::string raw = read(KnownProfile(), {"-raw"});
  EXPECT_THAT(raw, ContainsRegex("Mappings\n1: 0x1000001000/0x[0-9a-f]+/0x1000 "));
  EXPECT_THAT(raw, HasSubstr(fmt::format("{:#x} M=1 heavy ", 0x10'0000'0000 + heavy)));
}

TEST_F(PprofExport, SaysWhenARecordingWasMade) {
  NEEDS(sampling());
  const TempDir folder;
  const auto today = [] { return output_of({"date", "+Time: %F"}).substr(0, 16); };
  const std::string before = today();
  output_of({hotline_program(), "record", "-o", folder / "perf.data", "--",
             build_path("examples/word_count"), "0.1"});
  const std::string raw =
      read_with_pprof(exported("pprof", {"-i", folder / "perf.data"}), {"-raw"});
  EXPECT_THAT(raw, testing::AnyOf(HasSubstr(before), HasSubstr(today())));
}

TEST_F(PprofExport, LabelsSamplesWithTheirThreads) {
  const KnownProfile profile;
  for (const char* focus : {"-tagfocus=thread=worker one", "-tagfocus=tid=101"}) {
    EXPECT_THAT(read(profile, {"-top", "-sample_index=samples", focus}),
                HasSubstr("accounting for 24, 24.00% of 100 total"));
  }
  EXPECT_THAT(read(profile, {"-top", "-sample_index=samples", "-tagfocus=pid=200"}),
              HasSubstr("accounting for 15, "));
}

TEST_F(PprofExport, GivesEachEventTwoValues) {
  const KnownProfile profile({.page_faults = true});
  EXPECT_THAT(read(profile, {"-raw"}),
              HasSubstr("cpu-clock_samples/count cpu-clock/nanoseconds[dflt] "
                        "page-faults_samples/count page-faults/count\n"));
  EXPECT_THAT(read(profile, {"-top", "-sample_index=page-faults"}), HasSubstr("of 40 total"));
}

TEST_F(PprofExport, HostileNamesStayText) {
  const std::string raw = read_with_pprof(exported("pprof", HostileRecording().input()), {"-raw"});
  for (const std::string_view name : {HostileRecording::function, HostileRecording::thread,
                                      HostileRecording::object, HostileRecording::file}) {
    EXPECT_THAT(raw, HasSubstr(name));
  }
  EXPECT_THAT(raw, Not(HasSubstr("\xff")));
}

}  // namespace
}  // namespace hotline::test

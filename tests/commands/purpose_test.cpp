// What a recording was made for decides how `export` and `diff` treat it.

#include <gmock/gmock.h>

#include "perfdata/reader.h"
#include "sharing/collector.h"
#include "support/programs.h"
#include "support/recording_builder.h"
#include "support/requirements.h"

namespace hotline::test::purpose_test {

using records::Purpose;
using testing::HasSubstr;
using testing::Not;

records::RunDescription description_of(const std::string& path) {
  Notices notices;
  return perfdata::Reader(path, notices, {}).description();
}

TEST(Purpose, IsStoredBesideTheRecordersVersion) {
  const TempDir folder;
  for (const Purpose purpose : {Purpose::unstated, Purpose::profile, Purpose::c2c}) {
    RecordingBuilder recording;
    recording.run.purpose = purpose;
    recording.run.recorder_version = "hotline 9";
    recording.add({.ip = 0x1000});
    const records::RunDescription run = description_of(recording.write(folder / "perf.data"));
    EXPECT_EQ(run.purpose, purpose);
    EXPECT_EQ(run.recorder_version, "hotline 9");
  }
}

TEST(Purpose, IsGuessedOnlyWhenItIsNotStated) {
  RecordingBuilder recording;
  recording.add_event("cycles", PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC);
  recording.run.command_line = {"hotline", "record", "-o", "c2c"};
  EXPECT_TRUE(sharing::was_made_for_c2c(recording.run));
  recording.run.purpose = Purpose::profile;
  EXPECT_FALSE(sharing::was_made_for_c2c(recording.run));
}

TEST(Purpose, ExportWarnsOfTruncatedStacksUnlessTheyAreShortOnPurpose) {
  NEEDS(sampling());
  const TempDir folder;
  const Arguments deep{"--", build_program("known_stacks.c", {.flags = {"-O2", "-pthread"}}), "100",
                       "deep"};
  const auto export_of = [&](const Arguments& recorder, Purpose purpose) {
    output_of(Arguments{hotline_program()} + recorder + deep, {folder.path()});
    EXPECT_EQ(description_of(folder / "perf.data").purpose, purpose);
    return run_hotline({"export", "-v", "--format", "folded", "-o", "-"}, {folder.path()}).err;
  };
  EXPECT_THAT(export_of({"record", "-g", "--keep-stacks"}, Purpose::profile),
              HasSubstr("end in [truncated]"));
  if (host_architecture() != Architecture::x86_64) return;
  EXPECT_THAT(export_of({"c2c", "record", "--source", "timer"}, Purpose::c2c),
              Not(HasSubstr("end in [truncated]")));
}

}  // namespace hotline::test::purpose_test

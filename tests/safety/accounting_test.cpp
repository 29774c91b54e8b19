// Samples read equal samples shown, plus those counted as filtered or malformed. Lost ones were
// never read, and have a count of their own.

#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/recording_builder.h"
#include "support/subprocess.h"

namespace hotline::test::accounting {
namespace {

struct RandomRun {
  explicit RandomRun(unsigned seed) : random(seed) {
    recording.add_event("cycles", PERF_SAMPLE_CALLCHAIN);
    recording.add_event("page-faults");
    for (int step = 0; step < 400; ++step) add_random_record();
  }

  void add_random_record() {
    const i32 pid = 100 + static_cast<i32>(random() % 3);
    const u64 address = random() % 8 * 0x800;
    switch (random() % 12) {
      case 0:
        return recording.map(pid, address, 0x1000, fmt::format("/lib{}", random() % 3));
      case 1:
        return recording.encoder().fork({pid, 100, pid, 100}, recording.next_id(pid, pid));
      case 2:
        return recording.encoder().exit({pid, 100, pid, 100}, recording.next_id(pid, pid));
      case 3:
        lost += address;
        return recording.encoder().lost({.id = 1000, .count = address},
                                        recording.next_id(pid, pid));
      case 4:  // A sample that ends after its id.
        ++malformed;
        return recording.encoder().other(records::RecordType::sample, 0,
                                         bytes_of({"\xe8\3\0\0\0\0\0\0", 8}), {});
      default:
        add_sample({.pid = pid,
                    .ip = address,
                    .event = static_cast<u32>(random() % 2),
                    .cpu = static_cast<i32>(random() % 2)});
    }
  }

  void add_sample(TestSample sample) {
    // Some wait for the rest of their chain, which never comes.
    if (random() % 4 == 0) sample.callers = {records::deferred_context_marker, 1};
    recording.add(sample);
    ++(sample.cpu == 0 && sample.pid != 102 ? wanted : filtered);
  }

  std::mt19937 random;
  RecordingBuilder recording;
  u64 wanted = 0, filtered = 0, malformed = 0, lost = 0;
};

TEST(Accounting, EverySampleOfARandomRunIsCountedOnce) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const TempDir folder;
    RandomRun run(seed);
    const Outcome outcome =
        run_hotline({"report", "--format=json", "--no-children", "-C", "0", "--pid", "100,101",
                     "-i", run.recording.write(folder / "perf.data")});
    const auto document = nlohmann::json::parse(outcome.out);
    u64 shown = 0;
    u64 filtered = document["skipped_samples"].get<u64>() + document["samples"].get<u64>();
    for (const auto& table : document["tables"]) {
      for (const auto& row : table["rows"]) shown += row["samples"].get<u64>();
      filtered -= table["events"][0]["matching_samples"].get<u64>();
    }
    EXPECT_EQ(shown, run.wanted);
    EXPECT_EQ(filtered, run.filtered);
    EXPECT_EQ(document["lost_samples"], run.lost);
    EXPECT_THAT(outcome.out,
                testing::HasSubstr(fmt::format("skipped {} malformed records", run.malformed)));
  }
}

TEST(Accounting, ASampleWhoseCountersStoodStillIsCounted) {
  RecordingBuilder recording;
  recording.add_event("cycles", PERF_SAMPLE_READ);
  const std::array<u64, 2> value_and_id{500, 1000};
  records::SampleRecord sample;
  sample.counter_values = PackedArray<u64>(std::span<const u64>(value_and_id)).bytes();
  for (int copy = 0; copy < 3; ++copy) recording.add_record(sample);
  const TempDir folder;
  const Outcome outcome =
      run_hotline({"report", "--format=json", "-i", recording.write(folder / "perf.data")});
  EXPECT_EQ(nlohmann::json::parse(outcome.out)["samples"], 1);
  EXPECT_THAT(outcome.out, testing::HasSubstr("left out 2 samples"));
}

}  // namespace
}  // namespace hotline::test::accounting

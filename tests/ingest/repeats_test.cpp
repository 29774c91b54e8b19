// Adding up repeats must change nothing that is counted.

#include <random>

#include <gmock/gmock.h>

#include "profile/profile.h"
#include "session/input.h"
#include "support/recording_builder.h"
#include "support/subprocess.h"

namespace hotline::test::repeats_test {

struct Witness final : profile::SampleSink {
  explicit Witness(bool with_sums) : with_sums(with_sums) {}
  bool takes_sums() const override { return with_sums; }
  void on_sample(const profile::Sample&) override { ++calls; }

  bool with_sums;
  size_t calls = 0;
};

// Each count in its order, and then the totals.
std::vector<std::string> counted(const std::string& path, Witness& witness) {
  session::Input input({path}, {}, std::make_shared<Notices>());
  profile::Detail detail;
  detail.labels.set(static_cast<size_t>(profile::Label::cpu));
  profile::Profile profile(input.description(), input.modules(), detail);
  input.run_quietly({&profile, &witness});
  const profile::Snapshot all = profile.snapshot();
  std::vector<std::string> lines;
  for (const profile::Count& count : all.counts) {
    const process::ThreadLabel& thread = all.threads[count.thread];
    const profile::Frame& leaf = all.leaf_of(count);
    lines.push_back(testing::PrintToString(
        std::tuple(count.metric, thread.comm, thread.pid, thread.tid, all.module_of(leaf).name(),
                   leaf.offset.value, all.labels_of(count)[profile::Label::cpu].number,
                   u64(count.weight.samples), u64(count.weight.period))));
  }
  lines.push_back(testing::PrintToString(
      std::tuple(all.total.samples, all.total.kernel, all.total.cpu_time, all.start, all.elapsed)));
  return lines;
}

// Returns the share of the samples that reached the sinks one by one.
double compare_with_each_alone(RecordingBuilder& recording) {
  const TempDir folder;
  const std::string path = recording.write(folder / "perf.data");
  Witness summing(true);
  Witness plain(false);
  EXPECT_EQ(counted(path, summing), counted(path, plain));
  return static_cast<double>(summing.calls) / static_cast<double>(plain.calls);
}

TEST(Repeats, KeepTheirMappingsThreadsEventsAndCpus) {
  for (const bool has_periods : {true, false}) {
    RecordingBuilder recording;
    recording.add_event("cpu-clock");
    recording.add_event("page-faults");
    for (records::Event& event : recording.run.events) {
      if (has_periods) continue;
      event.attr.sample_type &= ~u64{PERF_SAMPLE_PERIOD};
      event.attr.freq = 0;
      event.attr.sample_period = 77;
    }
    recording.map_kernel();
    std::minstd_rand random;
    for (const std::string name : {"first", "second", "third"}) {
      recording.add_thread(100, 101, name);
      recording.map(100, 0x1000, 0x1000, "/nowhere/" + name);
      for (int sample = 0; sample < 3000; ++sample) {
        recording.add({.tid = i32(100 + random() % 2),
                       .ip = (random() % 4 == 0 ? 0xffffffff81000000 : 0x1000) + random() % 5,
                       .event = records::EventIndex(random() % 2),
                       .period = 1 + random() % 1000,
                       .cpu = i32(random() % 2)});
      }
    }
    EXPECT_LT(compare_with_each_alone(recording), 0.1);
  }
}

TEST(Repeats, StayWithTheirThreadWhenItsIdIsReusedUnannounced) {
  RecordingBuilder recording;
  recording.add_thread(100, 101, "earlier");
  recording.add({.pid = 100, .tid = 101, .ip = 0x1000, .count = 50});
  recording.add({.pid = 200, .tid = 101, .ip = 0x1000, .count = 50});
  EXPECT_LT(compare_with_each_alone(recording), 0.1);
}

TEST(Repeats, MayBeOfMoreAddressesThanAreRemembered) {
  RecordingBuilder recording;
  for (u64 address = 0; address < 34'000; ++address) recording.add({.ip = address, .count = 3});
  EXPECT_LT(compare_with_each_alone(recording), 0.7);
}

}  // namespace hotline::test::repeats_test

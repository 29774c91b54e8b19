#include "capture/system/gap_repair.h"

#include <chrono>

#include <gmock/gmock.h>
#include <unistd.h>

#include "records/encoder.h"
#include "support/subprocess.h"

namespace hotline::test::faults::gap_repair {

using records::RecordType;

// Feeds it made-up records about real processes.
class GapRepair : public testing::Test {
 protected:
  static constexpr u64 second = 1'000'000'000;

  static std::vector<records::Event> live_events() {
    records::Event event;
    event.attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    event.attr.sample_id_all = 1;
    return {event};
  }

  records::Encoder encoder() { return {events.front(), bytes}; }
  records::SampleId id_of(i32 pid) const { return {.pid = pid, .tid = pid, .time = now}; }
  void lose() { encoder().lost({.count = 1}, id_of(getpid())); }
  void sample(i32 pid) { encoder().sample({id_of(pid)}); }

  // How many records of this type are added to those made since the last call.
  size_t added(RecordType type) {
    std::vector<records::Record> batch;
    for (size_t next = 0; next < bytes.size(); next += batch.back().size()) {
      batch.emplace_back(&bytes[next]);
    }
    const size_t count = std::ranges::count(repair.repair(batch), type, &records::Record::type) -
                         std::ranges::count(batch, type, &records::Record::type);
    bytes.clear();
    return count;
  }

  std::vector<records::Event> events = live_events();
  capture::GapRepair repair{events};
  ByteBuffer bytes;
  u64 now = std::chrono::steady_clock::now().time_since_epoch().count();
};

TEST_F(GapRepair, DescribesAProcessOnceAfterAGapAndAtMostOnceASecond) {
  sample(getpid());
  EXPECT_EQ(added(RecordType::mmap2), 0);
  lose();
  sample(getpid());
  EXPECT_GT(added(RecordType::mmap2), 0);
  lose();
  sample(getpid());
  EXPECT_EQ(added(RecordType::mmap2), 0);
  now += second;
  sample(getpid());
  EXPECT_GT(added(RecordType::mmap2), 0);
  now += second;
  sample(getpid());
  EXPECT_EQ(added(RecordType::mmap2), 0);
}

TEST_F(GapRepair, DoesNotTrustAnExecThatPrecededAGapButArrivesAfterItsNotice) {
  repair.note_gap();
  encoder().comm({.pid = getpid(), .tid = getpid(), .exec = true, .name = "old"}, id_of(getpid()));
  EXPECT_EQ(added(RecordType::mmap2), 0);
  now += 1000 * second;
  sample(getpid());
  EXPECT_GT(added(RecordType::mmap2), 0);
}

TEST_F(GapRepair, TakesShedSamplesForNoGap) {
  encoder().lost({.count = 5});
  sample(getpid());
  EXPECT_EQ(added(RecordType::mmap2), 0);
}

TEST_F(GapRepair, EndsOnlyTheThreadsWhoseExitWasLost) {
  Subprocess silent({"true"});
  Subprocess heard({"true"});
  silent.wait();
  heard.wait();
  lose();
  for (const i32 pid : {silent.pid(), heard.pid(), getpid()}) {
    encoder().fork({.pid = pid, .tid = pid, .time = now}, id_of(pid));
  }
  EXPECT_EQ(added(RecordType::exit), 0);
  encoder().exit({.pid = heard.pid(), .tid = heard.pid(), .time = now}, id_of(heard.pid()));
  now += 1000 * second;
  sample(getpid());
  EXPECT_EQ(added(RecordType::exit), 1);
  now += 1000 * second;
  sample(getpid());
  EXPECT_EQ(added(RecordType::exit), 0);
}

}  // namespace hotline::test::faults::gap_repair

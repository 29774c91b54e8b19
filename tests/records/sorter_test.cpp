#include "records/sorter.h"

#include <algorithm>

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "records/encoder.h"

namespace hotline::records::sorter_test {

using testing::ElementsAre;
using Times = std::vector<u64>;

class Rings {
 public:
  explicit Rings(size_t capacity = 1 << 20) : sorter(decoder_, capacity) {}

  // One ring's share of a round. Each sample's address says in what order it was added.
  std::weak_ptr<const void> add(const Times& times) {
    const auto bytes = std::make_shared<ByteBuffer>();
    for (const u64 time : times) {
      Encoder(events_[0], *bytes).sample({{.time = time}, 0, 0, {}, ProcessAddress(added_++)});
    }
    for (size_t at = 0; at < bytes->size(); at += Record(&(*bytes)[at]).size()) {
      sorter.add(Record(&(*bytes)[at]), bytes);
    }
    return bytes;
  }

  Times take() {
    Times times;
    for (Batch batch = sorter.next_batch(); !batch.empty(); batch = sorter.next_batch()) {
      for (const Record record : batch) {
        SampleRecord sample;
        decoder_.decode_sample(record, sample);
        times.push_back(sample.time);
        released.emplace_back(sample.time, sample.ip.value);
      }
    }
    return times;
  }

 private:
  std::vector<Event> events_{{.attr = {.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME}}};
  Decoder decoder_{events_};
  u64 added_ = 0;

 public:
  Sorter sorter;
  std::vector<std::pair<u64, u64>> released;
};

TEST(Sorter, HoldsRecordsForOneRound) {
  Rings rings;
  rings.add({1, 4, 6});
  rings.add({2, 3, 7});
  rings.sorter.end_round();
  EXPECT_THAT(rings.take(), ElementsAre());
  rings.add({8, 9});
  rings.add({5, 10});
  rings.sorter.end_round();
  EXPECT_THAT(rings.take(), ElementsAre(1, 2, 3, 4, 5, 6, 7));
  rings.sorter.flush();
  EXPECT_THAT(rings.take(), ElementsAre(8, 9, 10));
}

TEST(Sorter, DeliversALateRecord) {
  Rings rings;
  rings.add({5});
  rings.sorter.flush();
  rings.take();
  rings.add({2});
  EXPECT_THAT(rings.take(), ElementsAre(2));
}

TEST(Sorter, LetsTheOlderHalfGoWhenNoRoundEnds) {
  constexpr size_t sample_size = 24;
  Rings rings(4 * sample_size);
  rings.add({6, 5, 4, 3, 2, 1});
  EXPECT_THAT(rings.take(), ElementsAre(1, 2, 3, 4));
}

TEST(Sorter, FreesMemoryOnceItsRecordsAreOut) {
  Rings rings;
  const std::weak_ptr<const void> memory = rings.add({2, 1});
  rings.sorter.flush();
  EXPECT_EQ(rings.sorter.next_batch().size(), 2U);
  EXPECT_FALSE(memory.expired());
  rings.sorter.next_batch();
  EXPECT_TRUE(memory.expired());
}

// Records of round n have times in [10n, 10n + 20): they overlap the round before, and no other.
TEST(Sorter, EqualsAStableSortWhenRoundsKeepTheirPromise) {
  EXPECT_TRUE(rc::check([] {
    const auto rounds = *rc::gen::resize(8, rc::gen::arbitrary<std::vector<std::vector<Times>>>());
    Rings rings;
    size_t total = 0;
    u64 start = 1;
    for (const auto& round : rounds) {
      for (Times times : round) {
        for (u64& time : times) time = start + time % 20;
        rings.add(times);
        total += times.size();
      }
      rings.sorter.end_round();
      rings.take();
      start += 10;
    }
    rings.sorter.flush();
    rings.take();
    RC_ASSERT(rings.released.size() == total);
    RC_ASSERT(std::ranges::is_sorted(rings.released));
  }));
}

}  // namespace hotline::records::sorter_test

#include "capture/rings/ring_source.h"

#include <atomic>
#include <functional>
#include <future>

#include <gmock/gmock.h>

#include "capture/opening/double_count_filter.h"
#include "records/encoder.h"

namespace hotline::capture::ring_source_test {
namespace {

using records::RecordType;
using testing::ElementsAre;

records::RunDescription timed_run() {
  records::Event event{.ids = {1, 2}};
  event.attr.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  event.attr.sample_id_all = 1;
  return {.events = {event}};
}

ByteBuffer encoded(const std::function<void(records::Encoder&)>& encode) {
  const records::RunDescription run = timed_run();
  ByteBuffer bytes;
  records::Encoder encoder(run.events.front(), bytes);
  encode(encoder);
  return bytes;
}

ByteBuffer sample_at(u64 time, i32 tid = 1, u64 id = 1) {
  return encoded([&](auto& out) { out.sample({{.tid = tid, .time = time, .id = id}}); });
}

// Two small rings, which `fill` writes to before each pass until it returns false.
class ScriptedRings : public RingSet {
 public:
  explicit ScriptedRings(std::function<bool(ScriptedRings&, u64 pass)> fill)
      : fill_(std::move(fill)) {
    for (Memory& memory : memory_) rings_.emplace_back(memory.control);
  }

  // As the kernel does, it drops and counts what does not fit.
  void write(size_t ring, const ByteBuffer& record) {
    Memory& memory = memory_.at(ring);
    if (rings_[ring].waiting() + record.size() > memory.data.size()) {
      ++lost_;
      return;
    }
    for (const u8 byte : record)
      memory.data[memory.control.data_head++ % memory.data.size()] = byte;
  }

  void wait_until_done() { done_.get_future().wait(); }

  void stop() override { stopped_ = true; }
  std::span<Ring> rings() override { return rings_; }
  u64 lost_in_all(u64 /*told*/) override { return lost_; }
  bool wait(std::chrono::milliseconds /*longest*/) override {
    if (!stopped_ && fill_(*this, passes_++)) return true;
    done_.set_value();
    return false;
  }

 private:
  struct Memory {
    perf_event_mmap_page control{.data_offset = sizeof control, .data_size = sizeof data};
    std::array<u8, 256> data{};
  };

  std::function<bool(ScriptedRings&, u64)> fill_;
  std::array<Memory, 2> memory_;
  std::vector<Ring> rings_;
  u64 passes_ = 0;
  u64 lost_ = 0;
  std::atomic<bool> stopped_ = false;
  std::promise<void> done_;
};

struct Delivered {
  std::vector<u64> sample_times;
  u64 mappings = 0;
  u64 lost = 0;
};

// The consumer only starts once the rings have ended, so it is as far behind as it can be.
Delivered read_late(ScriptedRings& rings, size_t backlog_limit) {
  const records::RunDescription run = timed_run();
  const records::Decoder decoder(run.events);
  RingSource source(run, rings, {.backlog_limit = backlog_limit});
  rings.wait_until_done();
  Delivered delivered;
  while (const std::optional<records::Batch> batch = source.next_batch()) {
    for (const records::Record record : *batch) {
      if (record.type() == RecordType::sample)
        delivered.sample_times.push_back(decoder.time_of(record));
      if (record.type() == RecordType::mmap2) ++delivered.mappings;
      if (record.type() == RecordType::lost) delivered.lost += records::decode_lost(record).count;
    }
  }
  return delivered;
}

ByteBuffer mapping_at(u64 time) {
  return encoded([&](auto& out) { out.mmap({.path = "/lib/a.so"}, {.time = time, .id = 1}); });
}

TEST(RingSource, OrdersRecordsThatWrapAndComeAPassLate) {
  ScriptedRings rings([](ScriptedRings& self, u64 pass) {
    self.write(0, mapping_at(10 * pass + 10));
    self.write(0, sample_at(10 * pass + 11));
    self.write(1, sample_at(10 * pass + 2));
    return pass < 99;
  });
  const Delivered delivered = read_late(rings, 1 << 20);
  EXPECT_EQ(delivered.sample_times.size(), 200);
  EXPECT_TRUE(std::ranges::is_sorted(delivered.sample_times));
  EXPECT_EQ(delivered.mappings, 100);
  EXPECT_EQ(delivered.lost, 0);
}

TEST(RingSource, ShedsSamplesBeforeMappingsAndCountsThem) {
  ScriptedRings rings([](ScriptedRings& self, u64 pass) {
    if (pass % 50 == 0) self.write(0, mapping_at(pass));
    for (int sample = 0; sample < 4; ++sample) self.write(pass % 2, sample_at(pass));
    return pass < 999;
  });
  const Delivered delivered = read_late(rings, 8000);
  EXPECT_EQ(delivered.mappings, 20);
  EXPECT_LT(delivered.sample_times.size(), 300);
  EXPECT_EQ(delivered.sample_times.size() + delivered.lost, 4000);
}

TEST(RingSource, BoundsItsMemoryEvenAgainstMappings) {
  ScriptedRings rings([](ScriptedRings& self, u64 pass) {
    self.write(0, mapping_at(pass));
    return pass < 999;
  });
  const Delivered delivered = read_late(rings, 8000);
  EXPECT_LT(delivered.mappings, 200);
  EXPECT_EQ(delivered.mappings + delivered.lost, 1000);
}

TEST(DoubleCountFilter, KeepsOneCopyForALateThreadAndItsHeirs) {
  constexpr i32 early = 10;
  constexpr i32 late = 11;
  constexpr i32 heir = 12;
  const auto fork = [](i32 parent, i32 child, u64 id) {
    return encoded([&](auto& out) {
      out.fork({.tid = child, .parent_tid = parent}, {.tid = parent, .time = 99, .id = id});
    });
  };
  const std::vector<ByteBuffer> stream{
      sample_at(1, early, 1), sample_at(2, late, 1), sample_at(3, late, 2),
      fork(late, heir, 1),    fork(late, heir, 2),   sample_at(4, heir, 1),
      sample_at(5, heir, 2),  fork(early, late, 1),  sample_at(6, late, 1)};
  std::vector<records::Record> batch;
  batch.reserve(stream.size());
  for (const ByteBuffer& bytes : stream) batch.emplace_back(bytes.data());

  const records::RunDescription run = timed_run();
  DoubleCountFilter filter(run.events, {{late, {2}}}, std::nullopt);
  std::vector<u64> times;
  for (const records::Record record : filter.filter(batch)) {
    times.push_back(records::Decoder(run.events).time_of(record));
  }
  EXPECT_THAT(times, ElementsAre(1, 3, 99, 5, 99, 6));
}

}  // namespace
}  // namespace hotline::capture::ring_source_test

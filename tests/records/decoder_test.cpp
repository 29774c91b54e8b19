#include "records/decoder.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include "base/error.h"
#include "records/encoder.h"

namespace hotline::records::decoder_test {

ByteBuffer sample_of(const std::vector<u64>& words) {
  ByteBuffer bytes;
  Encoder({}, bytes).other(RecordType::sample, PERF_RECORD_MISC_USER,
                           PackedArray<u64>(std::span(words)).bytes());
  return bytes;
}

SampleRecord decode(const std::vector<Event>& events, const ByteBuffer& bytes) {
  SampleRecord sample;
  Decoder(events).decode_sample(Record(bytes.data()), sample);
  return sample;
}

Event event_with(u64 fields, std::vector<u64> ids = {}) {
  Event event{.attr = {.sample_type = fields}, .ids = std::move(ids)};
  event.attr.sample_id_all = 1;
  return event;
}

TEST(Decoder, ReadsTheLastFieldsInTheKernelsOrder) {
  const Event event = event_with(PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_AUX |
                                 PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP |
                                 PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE);
  const ByteBuffer bytes = sample_of({1, 2, 3, 4, 5, 6, 8, 0});
  const SampleRecord sample = decode({event}, bytes);
  EXPECT_EQ(
      std::tuple(sample.weight_bits, sample.data_source, sample.physical_address, sample.cgroup,
                 sample.data_page_size, sample.code_page_size, sample.aux.size()),
      std::tuple(1, 2, 3, 4, 5, 6, 8));
}

TEST(Decoder, ChoosesTheLayoutByTheId) {
  const std::vector events{
      event_with(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME, {7}),
      event_with(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TIME, {9})};
  const ByteBuffer bytes = sample_of({9, 0x1234, 55});
  EXPECT_EQ(decode(events, bytes).event, 1U);
  EXPECT_EQ(Decoder(events).time_of(Record(bytes.data())), 55U);
  EXPECT_THROW(decode(events, sample_of({8, 55})), Malformed);
}

TEST(Decoder, ExpectsNoRegistersAfterAbiZero) {
  Event event = event_with(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_WEIGHT);
  event.attr.sample_regs_user = 0b1010;
  EXPECT_EQ(decode({event}, sample_of({0, 42})).weight_bits, 42U);
  const ByteBuffer bytes = sample_of({2, 11, 33, 42});
  EXPECT_EQ(decode({event}, bytes).user_registers[3], 33U);
  EXPECT_FALSE(decode({event}, bytes).user_registers[2]);
}

TEST(Decoder, GivesOnlyTheValidPartOfAStackCopy) {
  const Event event = event_with(PERF_SAMPLE_STACK_USER);
  EXPECT_EQ(decode({event}, sample_of({16, 1, 2, 8})).user_stack.size(), 8U);
  EXPECT_THROW(decode({event}, sample_of({16, 1, 2, 24})), Malformed);
}

TEST(Decoder, RefusesAChainLongerThanItsRecord) {
  EXPECT_THROW(decode({event_with(PERF_SAMPLE_CALLCHAIN)}, sample_of({3, 1, 2})), Malformed);
}

TEST(Decoder, ReadsAGroupsCounters) {
  Event event = event_with(PERF_SAMPLE_READ | PERF_SAMPLE_WEIGHT);
  event.attr.read_format =
      PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_LOST | PERF_FORMAT_TOTAL_TIME_ENABLED;
  const ByteBuffer bytes = sample_of({2, 999, 100, 7, 0, 200, 8, 0, 42});
  const SampleRecord sample = decode({event}, bytes);
  std::vector<CounterReading> readings;
  counter_readings(event.attr.read_format, sample.counter_values, readings);
  ASSERT_EQ(readings.size(), 2U);
  EXPECT_EQ(std::tuple(readings[1].value, readings[1].id, sample.weight_bits),
            std::tuple(200, 8, 42));
}

TEST(Decoder, FindsTheTimeOfAMappingInItsTrailer) {
  const std::vector events{event_with(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)};
  ByteBuffer bytes;
  const BuildId id(bytes_of("0123456789abcdef"));
  Encoder(events[0], bytes)
      .mmap({.size = 4096, .build_id = id, .protection = PROT_EXEC, .path = "/lib/a.so"},
            {.pid = 1, .tid = 2, .cpu = 3, .time = 77});
  const Record record(bytes.data());
  EXPECT_EQ(Decoder(events).time_of(record), 77U);
  EXPECT_EQ(Decoder(events).decode_sample_id(record).cpu, 3);
  EXPECT_EQ(decode_mmap(record).path, "/lib/a.so");
  EXPECT_EQ(decode_mmap(record).build_id.hex(), id.hex());
}

}  // namespace hotline::records::decoder_test

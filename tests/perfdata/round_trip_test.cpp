#include <algorithm>
#include <bit>
#include <random>

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "perfdata/ordered_fields.h"
#include "perfdata/reading.h"
#include "support/paths.h"

namespace hotline::perfdata::round_trip_test {

using Fields = OrderedFields;

// A random recording. One seed gives the same content in both byte orders.
class RandomRecording {
 public:
  RandomRecording(u64 seed, bool big_endian) : random_(seed), big_endian_(big_endian) {
    for (u64 id = 1 + below(3); id > 0; --id) events.push_back(random_event(id));
    for (u64 count = below(60); count > 0; --count) {
      const records::Event& event = events[below(events.size())];
      below(5) == 0 ? add_mapping(event) : add_sample(event);
    }
  }

  std::string pipe_bytes() const {
    Fields pipe(big_endian_);
    pipe.put(format_magic);
    pipe.put(16);
    for (const records::Event& event : events) pipe.put_record(64, attribute_of(event));
    for (const std::string& record : records) pipe.bytes += record;
    return pipe.bytes;
  }

  std::vector<records::Event> events;
  std::vector<std::string> records;

 private:
  u64 below(u64 limit) { return random_() % limit; }

  records::Event random_event(u64 id) {
    records::Event event{.name = "event-" + std::to_string(id), .ids = {id, id + 100}};
    perf_event_attr& attr = event.attr;
    attr.size = PERF_ATTR_SIZE_VER7;
    attr.config = random_();
    attr.sample_type = below(PERF_SAMPLE_MAX) | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME;
    if (event.has(PERF_SAMPLE_WEIGHT_STRUCT)) attr.sample_type &= ~u64{PERF_SAMPLE_WEIGHT};
    attr.read_format = below(PERF_FORMAT_MAX);
    attr.branch_sample_type = below(2) * PERF_SAMPLE_BRANCH_HW_INDEX;
    attr.sample_regs_user = below(1 << 12);
    attr.sample_regs_intr = below(1 << 12);
    attr.inherit = below(2);
    attr.precise_ip = below(4);
    attr.sample_id_all = 1;
    return event;
  }

  Fields attribute_of(const records::Event& event) const {
    const perf_event_attr& attr = event.attr;
    Fields fields(big_endian_);
    fields.put(attr.type, 4);
    fields.put(attr.size, 4);
    for (const u64 word : {attr.config, 0ULL, attr.sample_type, attr.read_format}) fields.put(word);
    fields.put_bits({{0, 1}, {+attr.inherit, 1}, {0, 13}, {+attr.precise_ip, 2}, {0, 1}, {1, 1}});
    for (const u64 word : {0ULL, 0ULL, 0ULL, attr.branch_sample_type, attr.sample_regs_user, 0ULL,
                           attr.sample_regs_intr}) {
      fields.put(word);
    }
    fields.bytes.resize(attr.size);
    for (const u64 id : event.ids) fields.put(id);
    return fields;
  }

  void words(Fields& body, u64 count) {
    for (; count > 0; --count) body.put(random_());
  }

  void words_if(Fields& body, const records::Event& event, u64 sample_fields) {
    words(body, std::popcount(event.attr.sample_type & sample_fields));
  }

  void halves_if(Fields& body, const records::Event& event, u64 field) {
    for (int half = 0; half < 2 && event.has(field); ++half) body.put(random_(), 4);
  }

  void opaque(Fields& body, u64 size) {
    for (; size > 0; --size) body.put(random_(), 1);
  }

  u64 put_count(Fields& body, u64 count, int size = 8) {
    body.put(count, size);
    return count;
  }

  void registers(Fields& body, u64 mask) {
    if (put_count(body, below(3)) != 0) words(body, std::popcount(mask));
  }

  void counters(Fields& body, u64 format) {
    const u64 count = (format & PERF_FORMAT_GROUP) != 0 ? put_count(body, 1 + below(3)) : 1;
    words(body, std::popcount(format & 3) +
                    count * (1 + std::popcount(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST))));
  }

  void branches(Fields& body, const records::Event& event) {
    u64 count = put_count(body, below(5));
    words(body, event.attr.branch_sample_type != 0 ? 1 : 0);
    for (; count > 0; --count) {
      words(body, 2);
      body.put_bits({{random_(), 1}, {random_(), 1}, {0, 2}, {random_(), 16}, {random_(), 4}});
    }
  }

  void add_sample(const records::Event& event) {
    Fields body(big_endian_);
    body.put(event.ids[below(2)]);
    words_if(body, event, PERF_SAMPLE_IP);
    halves_if(body, event, PERF_SAMPLE_TID);
    body.put(++time_);
    words_if(body, event, PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID);
    halves_if(body, event, PERF_SAMPLE_CPU);
    words_if(body, event, PERF_SAMPLE_PERIOD);
    if (event.has(PERF_SAMPLE_READ)) counters(body, event.attr.read_format);
    if (event.has(PERF_SAMPLE_CALLCHAIN)) words(body, put_count(body, below(20)));
    if (event.has(PERF_SAMPLE_RAW)) opaque(body, put_count(body, 4 + 8 * below(4), 4));
    if (event.has(PERF_SAMPLE_BRANCH_STACK)) branches(body, event);
    if (event.has(PERF_SAMPLE_REGS_USER)) registers(body, event.attr.sample_regs_user);
    if (event.has(PERF_SAMPLE_STACK_USER)) {
      // Now and then large, so that records cross chunks and compressed pieces.
      const u64 size = put_count(body, below(8) == 0 ? 60'000 : 8 * below(4));
      body.bytes.append(size, static_cast<char>(random_()));
      if (size != 0) body.put(size);
    }
    words_if(body, event, PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION);
    if (event.has(PERF_SAMPLE_REGS_INTR)) registers(body, event.attr.sample_regs_intr);
    words_if(body, event,
             PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE |
                 PERF_SAMPLE_CODE_PAGE_SIZE);
    if (event.has(PERF_SAMPLE_AUX)) opaque(body, put_count(body, 8 * below(3)));
    add(PERF_RECORD_SAMPLE, body);
  }

  void add_mapping(const records::Event& event) {
    Fields body(big_endian_);
    for (const int size : {4, 4, 8, 8, 8, 4, 4, 8, 8, 4, 4}) body.put(random_(), size);
    body.bytes.append("/usr/bin/app\0\0\0\0", 16);
    halves_if(body, event, PERF_SAMPLE_TID);
    body.put(++time_);
    words_if(body, event, PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID);
    halves_if(body, event, PERF_SAMPLE_CPU);
    body.put(event.ids[0]);
    add(PERF_RECORD_MMAP2, body);
  }

  void add(u32 type, const Fields& body) {
    Fields record(big_endian_);
    record.put_record(type, body);
    records.push_back(record.bytes);
  }

  std::mt19937_64 random_;
  bool big_endian_;
  u64 time_ = 0;
};

void expect_content(const Contents& read, const RandomRecording& made) {
  RC_ASSERT(read.notices.empty());
  RC_ASSERT(read.run.events.size() == made.events.size());
  for (size_t index = 0; index < made.events.size(); ++index) {
    RC_ASSERT(stored(read.run.events[index].attr) == stored(made.events[index].attr));
    RC_ASSERT(read.run.events[index].ids == made.events[index].ids);
  }
  RC_ASSERT(read.records.size() == made.records.size());
  const records::Decoder decoder(read.run.events);
  for (size_t index = 0; index < made.records.size(); ++index) {
    RC_ASSERT(bool{text_of(read.records[index]) == made.records[index]});
    const records::Record record(read.records[index].data());
    RC_ASSERT(decoder.time_of(record) == index + 1);
    if (record.type() != records::RecordType::sample) continue;
    records::SampleRecord sample;
    decoder.decode_sample(record, sample);
    RC_ASSERT(sample.time == index + 1);
  }
}

TEST(RoundTrip, RandomLayoutsSurviveFilesPipesAndCompression) {
  const test::TempDir folder;
  EXPECT_TRUE(rc::check([&](u64 seed, bool as_pipe, bool compressed) {
    const RandomRecording made(seed, false);
    const auto write = [&](const std::string& path) {
      Writer writer(path, {.events = made.events}, {.compression_level = compressed ? 1 : 0});
      for (const std::string& record : made.records) {
        writer.write(bytes_of(record));
        if ((seed + record.size()) % 7 == 0) writer.end_round();
      }
      writer.finish();
    };
    as_pipe ? void(folder.write("data", through_pipe(write))) : write(folder / "data");
    const Contents read = read_all(folder / "data");
    expect_content(read, made);
    RC_ASSERT(read.run.events.back().name == "event-1");
  }));
}

TEST(RoundTrip, BigEndianLayoutsReadAsTheirLittleEndianTwins) {
  const test::TempDir folder;
  EXPECT_TRUE(rc::check([&](u64 seed) {
    const std::string path = folder.write("data", RandomRecording(seed, true).pipe_bytes());
    expect_content(read_all(path), RandomRecording(seed, false));
  }));
}

}  // namespace hotline::perfdata::round_trip_test

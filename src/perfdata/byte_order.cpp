#include "perfdata/byte_order.h"

#include <algorithm>
#include <bit>
#include <initializer_list>
#include <string_view>

#include "base/error.h"
#include "perfdata/field_reader.h"

namespace hotline::perfdata {
namespace {

using records::Event;
using records::Record;
using records::RecordType;

// A big-endian compiler fills a word with bit-fields from the top. Fields past `widths` are one
// bit wide.
u64 with_bit_fields_mirrored(u64 word, std::initializer_list<int> widths) {
  u64 mirrored = 0;
  const int* next_width = widths.begin();
  for (int position = 0; position < 64;) {
    const int width = next_width == widths.end() ? 1 : *next_width++;
    const u64 field = (word >> (64 - position - width)) & ((u64{1} << width) - 1);
    mirrored |= field << position;
    position += width;
  }
  return mirrored;
}

// Walks over fields, reversing each.
class FieldSwapper {
 public:
  explicit FieldSwapper(std::span<u8> bytes) : bytes_(bytes), cursor_(bytes) {}

  template <typename Integer = u64>
  Integer flip() {
    return load<Integer>(reverse_next(sizeof(Integer)));
  }

  void flip_words(u64 count) {
    for (u64 word = 0; word < count; ++word) flip();
  }

  // Each digit is the width of a field.
  void flip_fields(std::string_view widths) {
    for (const char width : widths) reverse_next(width - '0');
  }

  void flip_bit_fields(std::initializer_list<int> widths) {
    u8* field = reverse_next(sizeof(u64));
    const u64 word = with_bit_fields_mirrored(load<u64>(field), widths);
    std::memcpy(field, &word, sizeof word);
  }

  void skip(u64 size) { cursor_.skip(size); }
  size_t words_left() const { return cursor_.remaining() / sizeof(u64); }

 private:
  u8* reverse_next(size_t size) {
    u8* field = bytes_.data() + cursor_.position();
    cursor_.skip(size);
    std::reverse(field, field + size);
    return field;
  }

  std::span<u8> bytes_;
  ByteCursor cursor_;
};

u64 fields_among(const Event& event, u64 fields) {
  return std::popcount(event.attr.sample_type & fields);
}

void swap_counter_values(FieldSwapper& fields, u64 format) {
  const u64 times =
      std::popcount(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
  const u64 words_each = 1 + std::popcount(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
  const u64 counters = (format & PERF_FORMAT_GROUP) != 0 ? fields.flip() : 1;
  fields.flip_words(times + counters * words_each);
}

void swap_branches(FieldSwapper& fields, u64 kind) {
  const u64 count = fields.flip();
  if ((kind & PERF_SAMPLE_BRANCH_HW_INDEX) != 0) fields.flip();
  for (u64 branch = 0; branch < count; ++branch) {
    fields.flip_words(2);
    fields.flip_bit_fields({1, 1, 1, 1, 16, 4, 2, 4, 3});
  }
  if ((kind & records::branch_counters_option) != 0) fields.flip_words(count);
}

void swap_registers(FieldSwapper& fields, u64 mask) {
  if (fields.flip() != PERF_SAMPLE_REGS_ABI_NONE) fields.flip_words(std::popcount(mask));
}

void swap_sample(FieldSwapper fields, const Event& event) {
  fields.flip_words(fields_among(event, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP));
  if (event.has(PERF_SAMPLE_TID)) fields.flip_fields("44");
  fields.flip_words(fields_among(
      event, PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID));
  if (event.has(PERF_SAMPLE_CPU)) fields.flip_fields("44");
  if (event.has(PERF_SAMPLE_PERIOD)) fields.flip();
  if (event.has(PERF_SAMPLE_READ)) swap_counter_values(fields, event.attr.read_format);
  if (event.has(PERF_SAMPLE_CALLCHAIN)) fields.flip_words(fields.flip());
  if (event.has(PERF_SAMPLE_RAW)) fields.skip(fields.flip<u32>());
  if (event.has(PERF_SAMPLE_BRANCH_STACK)) swap_branches(fields, event.attr.branch_sample_type);
  if (event.has(PERF_SAMPLE_REGS_USER)) swap_registers(fields, event.attr.sample_regs_user);
  if (const u64 size = event.has(PERF_SAMPLE_STACK_USER) ? fields.flip() : 0; size != 0) {
    fields.skip(size);
    fields.flip();
  }
  fields.flip_words(fields_among(
      event, PERF_SAMPLE_WEIGHT_TYPE | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION));
  if (event.has(PERF_SAMPLE_REGS_INTR)) swap_registers(fields, event.attr.sample_regs_intr);
  fields.flip_words(fields_among(event, PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP |
                                            PERF_SAMPLE_DATA_PAGE_SIZE |
                                            PERF_SAMPLE_CODE_PAGE_SIZE | PERF_SAMPLE_AUX));
}

// Returns the body without its trailer.
std::span<u8> swap_trailer(std::span<u8> body, const Event& event) {
  const size_t size =
      sizeof(u64) * fields_among(event, PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                                            PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
                                            PERF_SAMPLE_IDENTIFIER);
  if (!event.attr.sample_id_all || size > body.size()) return body;
  FieldSwapper fields(body.last(size));
  if (event.has(PERF_SAMPLE_TID)) fields.flip_fields("44");
  fields.flip_words(fields_among(event, PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID));
  if (event.has(PERF_SAMPLE_CPU)) fields.flip_fields("44");
  fields.flip_words(fields.words_left());
  return body.first(body.size() - size);
}

void swap_side_band(FieldSwapper fields, Record record) {
  switch (record.type()) {
    case RecordType::mmap:
      return fields.flip_fields("44888");
    case RecordType::mmap2:
      fields.flip_fields("44888");
      if ((record.misc() & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
        fields.skip(24);
      } else {
        fields.flip_fields("4488");
      }
      return fields.flip_fields("44");
    case RecordType::comm:
    case RecordType::itrace_start:
    case RecordType::context_switch_cpu_wide:
      return fields.flip_fields("44");
    case RecordType::fork:
    case RecordType::exit:
      return fields.flip_fields("44448");
    case RecordType::ksymbol:
      return fields.flip_fields("8422");
    case RecordType::bpf_event:
      return fields.flip_fields("224");
    case RecordType::cgroup:
      return fields.flip_fields("8");
    case RecordType::text_poke:
      return fields.flip_fields("822");
    case RecordType::read:
    case RecordType::namespaces:
      fields.flip_fields("44");
      [[fallthrough]];
    default:
      return fields.flip_words(fields.words_left());
  }
}

// Without IDENTIFIER all events share the fields up to the id, and the whole trailer.
const Event& event_of_swapped(Record record, std::span<const Event> events,
                              const records::Decoder& decoder) {
  const Event& first = events.front();
  const Bytes body = record.body();
  if (body.size() < sizeof(u64)) return first;
  FieldReader fields(body, true);
  if (record.type() != RecordType::sample) {
    if (!first.has(PERF_SAMPLE_IDENTIFIER)) return first;
    fields.seek(body.size() - sizeof(u64));
  } else if (!first.has(PERF_SAMPLE_IDENTIFIER)) {
    if (!first.has(PERF_SAMPLE_ID)) return first;
    fields.skip(sizeof(u64) * fields_among(first, PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                                      PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR));
  }
  return events[decoder.event_with_id(fields.number<u64>()).value_or(0)];
}

}  // namespace

void swap_attribute(perf_event_attr& attr) {
  FieldSwapper fields({reinterpret_cast<u8*>(&attr), sizeof attr});
  fields.flip_fields("448888");
  fields.flip_bit_fields({1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2});  // Up to precise_ip.
  fields.flip_fields("448888448422448");
}

void swap_record_body(std::span<u8> bytes, std::span<const Event> events,
                      const records::Decoder& decoder) {
  const Record record(bytes.data());
  const std::span<u8> body = bytes.subspan(Record::header_size);
  try {
    const Event& event = event_of_swapped(record, events, decoder);
    if (record.type() == RecordType::sample) return swap_sample(FieldSwapper(body), event);
    swap_side_band(FieldSwapper(swap_trailer(body, event)), record);
  } catch (const Malformed&) {
    return;  // The decoder runs out of bytes at the same field, and its caller counts that.
  }
}

}  // namespace hotline::perfdata

#include "records/decoder.h"

#include <algorithm>
#include <utility>

#include "base/byte_cursor.h"
#include "base/error.h"

namespace hotline::records {
namespace {

constexpr u64 trailer_fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                               PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
constexpr u64 fields_before_time = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID;
constexpr u64 fields_before_id = fields_before_time | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;

constexpr u64 leading_fields = fields_before_id | trailer_fields | PERF_SAMPLE_PERIOD;

// Each of the fixed fields is one word.
size_t size_of_fields(const Event& event, u64 fields) {
  return std::popcount(event.attr.sample_type & fields) * sizeof(u64);
}

size_t time_offset(const Event& event) {
  if (!event.has(PERF_SAMPLE_TIME)) return 0;
  return Record::header_size + size_of_fields(event, fields_before_time);
}

size_t id_offset(const Event& event) {
  if (event.has(PERF_SAMPLE_IDENTIFIER)) return Record::header_size;
  if (!event.has(PERF_SAMPLE_ID)) return 0;
  return Record::header_size + size_of_fields(event, fields_before_id);
}

size_t trailer_id_distance(const Event& event) {
  if (event.attr.sample_id_all == 0) return 0;
  if (event.has(PERF_SAMPLE_IDENTIFIER)) return sizeof(u64);
  if (!event.has(PERF_SAMPLE_ID)) return 0;
  return size_of_fields(event, PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU);
}

// Reads the fields that an event samples, and gives a default for those that it does not.
class FieldReader {
 public:
  FieldReader(const Event& event, Bytes bytes) : fields_(event.attr.sample_type), cursor_(bytes) {}

  bool has(u64 field) const { return (fields_ & field) != 0; }
  ByteCursor& cursor() { return cursor_; }

  u64 word(u64 field, u64 otherwise = 0) { return has(field) ? cursor_.read<u64>() : otherwise; }

  void thread(SampleId& id) {
    id.pid = has(PERF_SAMPLE_TID) ? cursor_.read<i32>() : SampleId::unknown;
    id.tid = has(PERF_SAMPLE_TID) ? cursor_.read<i32>() : SampleId::unknown;
  }

  i32 cpu() { return has(PERF_SAMPLE_CPU) ? cursor_.read_array<i32>(2)[0] : SampleId::unknown; }

  void registers(u64 field, u64 mask, Registers& registers) {
    registers.abi = word(field);
    const bool present = registers.abi != PERF_SAMPLE_REGS_ABI_NONE;
    registers.mask = present ? mask : 0;
    registers.values = present ? cursor_.read_array<u64>(std::popcount(mask)) : PackedArray<u64>();
  }

 private:
  u64 fields_;
  ByteCursor cursor_;
};

// The words that PERF_SAMPLE_READ has once, and those that it has for each counter.
struct ReadLayout {
  explicit ReadLayout(u64 format)
      : is_group((format & PERF_FORMAT_GROUP) != 0),
        time_words(std::popcount(
            format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING))),
        counter_words(1 + std::popcount(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST))) {}

  bool is_group;
  size_t time_words;
  size_t counter_words;
};

Bytes take_counter_values(const Event& event, ByteCursor& cursor) {
  const ReadLayout layout(event.attr.read_format);
  const Bytes rest = cursor.rest();
  const u64 counters = layout.is_group ? std::min<u64>(cursor.read<u64>(), Record::max_size) : 1;
  cursor.read_array<u64>(layout.time_words + counters * layout.counter_words);
  return rest.first(rest.size() - cursor.remaining());
}

void read_branches(const Event& event, FieldReader& reader, SampleRecord& sample) {
  const u64 options = reader.has(PERF_SAMPLE_BRANCH_STACK) ? event.attr.branch_sample_type : 0;
  const u64 count = reader.word(PERF_SAMPLE_BRANCH_STACK);
  ByteCursor& cursor = reader.cursor();
  const bool has_index = (options & PERF_SAMPLE_BRANCH_HW_INDEX) != 0;
  sample.branch_hardware_index = has_index ? cursor.read<u64>() : 0;
  sample.branches = cursor.read_array<BranchEntry>(count);
  sample.branch_counters =
      cursor.read_array<u64>((options & branch_counters_option) != 0 ? count : 0);
}

Bytes read_user_stack(FieldReader& reader) {
  const Bytes copy = reader.cursor().take(reader.word(PERF_SAMPLE_STACK_USER));
  if (copy.empty()) return {};
  const u64 valid_size = reader.cursor().read<u64>();
  if (valid_size > copy.size()) throw Malformed("a stack copy is shorter than it claims");
  return copy.first(valid_size);
}

}  // namespace

// An id must be found before the layout is known, so all events put it where the first does.
Decoder::Decoder(std::span<const Event> events)
    : events_(events.begin(), std::ranges::find_if(events, &Event::is_derived)),
      sample_id_offset_(id_offset(events.front())),
      trailer_id_distance_(trailer_id_distance(events.front())),
      common_time_offset_(time_offset(events.front())) {
  for (EventIndex index = 0; index < events_.size(); ++index) {
    for (const u64 id : events[index].ids) ids_.push_back({id, index});
    if (time_offset(events[index]) != common_time_offset_) common_time_offset_ = 0;
  }
  std::ranges::stable_sort(ids_, {}, &IdEntry::id);
}

std::optional<EventIndex> Decoder::event_with_id(u64 id) const {
  const auto entry = std::ranges::lower_bound(ids_, id, {}, &IdEntry::id);
  if (entry == ids_.end() || entry->id != id) return std::nullopt;
  return entry->event;
}

std::optional<EventIndex> Decoder::event_of(Record record) const {
  if (events_.size() == 1) return 0;
  u64 id = 0;
  if (record.type() == RecordType::sample) {
    if (sample_id_offset_ != 0) id = word_at(record, sample_id_offset_);
  } else if (trailer_id_distance_ <= record.body().size()) {
    id = word_at(record, record.size() - trailer_id_distance_);
  }
  // Records that the recorder made up have no id, and the first event's layout.
  return id == 0 ? 0 : event_with_id(id);
}

u64 Decoder::find_time(Record record) const {
  if (!record.from_kernel()) return 0;
  const Event& event = events_[event_of(record).value_or(0)];
  if (!event.has(PERF_SAMPLE_TIME)) return 0;
  if (record.type() == RecordType::sample) return word_at(record, time_offset(event));
  const size_t distance = size_of_fields(event, trailer_fields & ~u64{PERF_SAMPLE_TID});
  if (event.attr.sample_id_all == 0 || distance > record.body().size()) return 0;
  const u64 time = word_at(record, record.size() - distance);
  return time == ~u64{0} ? 0 : time;
}

// The order of the reads is the kernel's, which the comment in its header has wrong near the end.
[[gnu::flatten]] void Decoder::decode_sample(Record record, SampleRecord& sample) const {
  const std::optional<EventIndex> index = event_of(record);
  if (!index) throw Malformed("a sample belongs to none of the recorded events");
  const Event& event = events_[*index];
  const perf_event_attr& attr = event.attr;
  FieldReader reader(event, record.body());
  ByteCursor& cursor = reader.cursor();

  sample.event = *index;
  sample.misc = record.misc();
  sample.mode = record.cpu_mode();
  const u64 identifier = reader.word(PERF_SAMPLE_IDENTIFIER);
  sample.ip = ProcessAddress(reader.word(PERF_SAMPLE_IP));
  reader.thread(sample);
  sample.time = reader.word(PERF_SAMPLE_TIME);
  sample.data_address = ProcessAddress(reader.word(PERF_SAMPLE_ADDR));
  sample.id = reader.word(PERF_SAMPLE_ID, identifier);
  sample.stream_id = reader.word(PERF_SAMPLE_STREAM_ID);
  sample.cpu = reader.cpu();
  sample.period = reader.word(PERF_SAMPLE_PERIOD, std::max<u64>(attr.sample_period, 1));
  // Most recordings end here, and a reused `sample` then already has the other defaults.
  const bool had_more =
      std::exchange(sample.has_more_fields, reader.has(~leading_fields) || !cursor.at_end());
  if (!had_more && !sample.has_more_fields) return;

  sample.counter_values =
      reader.has(PERF_SAMPLE_READ) ? take_counter_values(event, cursor) : Bytes();
  sample.callchain = cursor.read_array<u64>(reader.word(PERF_SAMPLE_CALLCHAIN));
  sample.raw = reader.has(PERF_SAMPLE_RAW) ? cursor.take(cursor.read<u32>()) : Bytes();
  read_branches(event, reader, sample);
  reader.registers(PERF_SAMPLE_REGS_USER, attr.sample_regs_user, sample.user_registers);
  sample.user_stack = read_user_stack(reader);
  sample.weight_bits = reader.word(PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT);
  sample.data_source = reader.word(PERF_SAMPLE_DATA_SRC);
  sample.transaction = reader.word(PERF_SAMPLE_TRANSACTION);
  reader.registers(PERF_SAMPLE_REGS_INTR, attr.sample_regs_intr, sample.interrupt_registers);
  sample.physical_address = reader.word(PERF_SAMPLE_PHYS_ADDR);
  sample.cgroup = reader.word(PERF_SAMPLE_CGROUP);
  sample.data_page_size = reader.word(PERF_SAMPLE_DATA_PAGE_SIZE);
  sample.code_page_size = reader.word(PERF_SAMPLE_CODE_PAGE_SIZE);
  sample.aux = cursor.take(reader.word(PERF_SAMPLE_AUX));
  const bool is_woven = text_of(cursor.rest()).starts_with(SampleRecord::woven_tag);
  sample.woven = is_woven ? cursor.rest().subspan(SampleRecord::woven_tag.size()) : Bytes();
}

SampleId Decoder::decode_sample_id(Record record) const {
  const Event& event = events_[event_of(record).value_or(0)];
  SampleId id;
  if (!record.from_kernel() || event.attr.sample_id_all == 0) return id;
  const size_t size = std::min(size_of_fields(event, trailer_fields), record.body().size());
  FieldReader reader(event, record.body().last(size));
  reader.thread(id);
  id.time = reader.word(PERF_SAMPLE_TIME);
  id.id = reader.word(PERF_SAMPLE_ID);
  id.stream_id = reader.word(PERF_SAMPLE_STREAM_ID);
  id.cpu = reader.cpu();
  id.id = reader.word(PERF_SAMPLE_IDENTIFIER, id.id);
  return id;
}

// Alone: value, times, id, lost. A group: its size, times, and then value, id and lost for each.
void counter_readings(u64 read_format, Bytes values, std::vector<CounterReading>& readings) {
  readings.clear();
  const PackedArray<u64> words(values.first(values.size() - values.size() % sizeof(u64)));
  const ReadLayout layout(read_format);
  size_t next = 1;
  const auto take = [&](u64 field) { return (read_format & field) != 0 ? words[next++] : 0; };
  if (words.size() < layout.time_words + layout.counter_words) return;
  const u64 enabled = take(PERF_FORMAT_TOTAL_TIME_ENABLED);
  const u64 running = take(PERF_FORMAT_TOTAL_TIME_RUNNING);
  const auto add = [&](u64 value) {
    readings.push_back({take(PERF_FORMAT_ID), value, take(PERF_FORMAT_LOST), enabled, running});
  };
  if (!layout.is_group) return add(words[0]);
  while (next + layout.counter_words <= words.size()) add(words[next++]);
}

}  // namespace hotline::records

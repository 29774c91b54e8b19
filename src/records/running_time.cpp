#include "records/running_time.h"

#include "base/byte_cursor.h"
#include "records/encoder.h"

namespace hotline::records {

void encode_running_time(const Event& event, RunningTime time, ByteBuffer& output) {
  const u64 id = event.ids.empty() ? 0 : event.ids.front();
  const bool is_group = (event.attr.read_format & PERF_FORMAT_GROUP) != 0;
  ByteBuffer body;
  append(body, std::array{SampleId::unknown, SampleId::unknown});
  // The first word is the group's size, or else the counter's value.
  append(body, std::array{u64{is_group}, time.enabled, time.running});
  if (is_group) append(body, u64{0});
  append(body, id);
  if ((event.attr.read_format & PERF_FORMAT_LOST) != 0) append(body, u64{0});
  Encoder(event, output).other(RecordType::read, 0, body, {.id = id});
}

std::optional<RunningTime> decode_running_time(Record record, const Event& event) {
  ByteCursor cursor(record.body());
  if (cursor.read<i32>() != SampleId::unknown) return std::nullopt;
  cursor.skip(sizeof(i32));
  std::vector<CounterReading> readings;
  counter_readings(event.attr.read_format, cursor.rest(), readings);
  if (readings.empty()) return std::nullopt;
  return RunningTime{readings.front().time_enabled, readings.front().time_running};
}

}  // namespace hotline::records

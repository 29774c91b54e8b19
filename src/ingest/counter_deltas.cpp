#include "ingest/counter_deltas.h"

namespace hotline::ingest {

std::span<const CounterDeltas::Delta> CounterDeltas::advance(const records::SampleRecord& sample) {
  const records::Event& sampled = events_[sample.event];
  records::counter_readings(sampled.attr.read_format, sample.counter_values, readings_);
  deltas_.clear();
  // Threads that inherit an event count separately under its one id.
  const i32 thread = sampled.attr.inherit != 0 ? sample.tid : 0;
  for (const records::CounterReading& reading : readings_) {
    const auto event = decoder_.event_with_id(reading.id);
    if (!event) continue;
    const u64 last = std::exchange(last_values_[{reading.id, thread}], reading.value);
    const u64 period = reading.value >= last ? reading.value - last : reading.value;
    if (period != 0) deltas_.push_back({*event, period});
  }
  return deltas_;
}

}  // namespace hotline::ingest

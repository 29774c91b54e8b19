#include "perfdata/attributes.h"

#include <algorithm>

#include "perfdata/byte_order.h"

namespace hotline::perfdata {
namespace {

// Where config3 is. Newer kernel headers have it inside perf_event_attr.
constexpr size_t config3_offset = PERF_ATTR_SIZE_VER7;
constexpr u32 size_with_config3 = config3_offset + sizeof(u64);

}  // namespace

records::Event read_attribute(Bytes stored, bool swapped) {
  records::Event event;
  std::copy_n(stored.begin(), std::min(stored.size(), config3_offset),
              reinterpret_cast<u8*>(&event.attr));
  if (swapped) swap_attribute(event.attr);
  if (stored.size() >= size_with_config3) {
    event.config3 = FieldReader(stored.subspan(config3_offset), swapped).number<u64>();
  }
  return event;
}

void read_ids(FieldReader fields, records::Event& event) {
  while (fields.remaining() >= sizeof(u64)) event.ids.push_back(fields.number<u64>());
}

u32 attribute_size_for(std::span<const records::Event> events) {
  const auto uses_config3 = [](const records::Event& event) { return event.config3 != 0; };
  return std::ranges::any_of(events, uses_config3) ? size_with_config3 : config3_offset;
}

void append_attribute(ByteBuffer& output, const records::Event& event, u32 size) {
  perf_event_attr attr = event.attr;
  attr.size = size;
  append_bytes(output, {reinterpret_cast<const u8*>(&attr), config3_offset});
  if (size == size_with_config3) append(output, event.config3);
}

}  // namespace hotline::perfdata

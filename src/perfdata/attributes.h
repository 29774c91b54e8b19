#pragma once

#include <span>

#include "perfdata/field_reader.h"
#include "records/event.h"

namespace hotline::perfdata {

// A perf_event_attr of any age: `stored` may be shorter or longer than this machine's.
records::Event read_attribute(Bytes stored, bool swapped);

// Takes all that is left as the event's ids.
void read_ids(FieldReader fields, records::Event& event);

// The least size that holds all that the events set. perf refuses attributes newer than itself.
u32 attribute_size_for(std::span<const records::Event> events);

void append_attribute(ByteBuffer& output, const records::Event& event, u32 size);

}  // namespace hotline::perfdata

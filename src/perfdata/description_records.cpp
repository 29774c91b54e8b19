#include "perfdata/description_records.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "perfdata/attributes.h"
#include "perfdata/features.h"

namespace hotline::perfdata {
namespace {

using records::Record;
using records::RecordType;

// Thousands of events may claim the id that a name is for.
constexpr size_t longest_shared_name = 1024;
constexpr size_t largest_body = align_down(Record::max_size, sizeof(u64)) - Record::header_size;

// Leaves out one that is too large.
void append_tool_record(ByteBuffer& output, RecordType type, ByteBuffer body, u16 misc = 0) {
  body.resize(align_up(body.size(), sizeof(u64)));
  if (body.size() > largest_body) return;
  const u16 size = Record::header_size + body.size();
  append(output, perf_event_header{static_cast<u32>(type), misc, size});
  append_bytes(output, body);
}

void append_tracing_data(ByteBuffer& output, ByteBuffer data) {
  data.resize(align_up(data.size(), sizeof(u64)));
  ByteBuffer size;
  append<u32>(size, data.size());
  append_tool_record(output, RecordType::header_tracing_data, size);
  append_bytes(output, data);
}

}  // namespace

void append_attribute_records(ByteBuffer& output, const records::RunDescription& run) {
  const u32 attribute_size = attribute_size_for(run.events);
  const size_t most_ids = (largest_body - attribute_size) / sizeof(u64);
  for (const records::Event& event : run.events) {
    // A lone event needs no ids to tell its samples from another's.
    if (event.ids.size() > most_ids && run.events.size() > 1) {
      throw Error(fmt::format("{} is open {} times, and a pipe can describe only {}", event.name,
                              event.ids.size(), most_ids),
                  "write to a file");
    }
    ByteBuffer body;
    append_attribute(body, event, attribute_size);
    for (const u64 id : std::span(event.ids).first(std::min(most_ids, event.ids.size()))) {
      append(body, id);
    }
    append_tool_record(output, RecordType::header_attr, body);
  }
}

void append_feature_records(ByteBuffer& output, const FeatureBytes& features,
                            const records::RunDescription& run) {
  for (const auto& [feature, bytes] : features) {
    if (feature == Feature::tracing_data || feature == Feature::build_id) continue;
    ByteBuffer body;
    append(body, static_cast<u64>(feature));
    append_bytes(body, bytes);
    append_tool_record(output, RecordType::header_feature, body);
  }
  // With many ids the event descriptions do not fit in a record, but the names still do.
  for (const records::Event& event : run.events) {
    if (event.ids.empty()) continue;
    ByteBuffer body;
    append(body, std::array{event_update_name, event.ids.front()});
    append_bytes(body, bytes_of(event.name));
    body.push_back(0);
    append_tool_record(output, RecordType::event_update, body);
  }
  if (const auto ids = features.find(Feature::build_id); ids != features.end()) {
    for (ByteCursor entries(ids->second); !entries.at_end();) {
      const auto header = entries.read<perf_event_header>();
      const Bytes body = entries.take(header.size - sizeof header);
      append_tool_record(output, RecordType::header_build_id, {body.begin(), body.end()},
                         header.misc);
    }
  }
  if (!run.tracing_data.empty()) append_tracing_data(output, run.tracing_data);
}

void DescriptionCollector::add(Record record, Bytes payload) {
  FieldReader fields(record.body(), header_.swapped);
  switch (record.type()) {
    case RecordType::header_attr:
      if (header_.pipe_format) add_event(record.body());
      return;
    case RecordType::header_feature:
      if (const auto number = fields.number<u64>(); number < feature_count) {
        add_feature(Feature{static_cast<u32>(number)}, fields.rest());
      }
      return;
    case RecordType::header_tracing_data:
      return add_feature(Feature::tracing_data, payload);
    case RecordType::header_build_id:
      return run_.build_ids.push_back(read_build_id_entry(fields, record.misc()));
    case RecordType::event_update:
      if (fields.number<u64>() == event_update_name) {
        const auto id = fields.number<u64>();
        names_by_id_[id] =
            fields.read_padded_string(fields.remaining()).substr(0, longest_shared_name);
      }
      return;
    default:
      return;
  }
}

void DescriptionCollector::add_event(Bytes body) {
  if (run_.events.size() == limits::events) {
    throw Error(fmt::format("it has more than {} events, which is the limit", limits::events));
  }
  FieldReader fields(body, header_.swapped);
  fields.skip(offsetof(perf_event_attr, size));
  const u32 size = std::max<u32>(fields.number<u32>(), PERF_ATTR_SIZE_VER0);
  fields.seek(0);
  records::Event event = read_attribute(fields.take(size), header_.swapped);
  read_ids(fields, event);
  run_.events.push_back(std::move(event));
}

void DescriptionCollector::add_feature(Feature feature, Bytes bytes) {
  if (name_of(feature).empty()) return;
  if (!is_interpreted(feature)) bytes = {};
  header_.features.try_emplace(feature, bytes.begin(), bytes.end());
}

void DescriptionCollector::apply_names() const {
  for (records::Event& event : run_.events) {
    for (const u64 id : event.ids) {
      if (const auto name = names_by_id_.find(id); name != names_by_id_.end()) {
        event.name = name->second;
        break;
      }
    }
  }
}

}  // namespace hotline::perfdata

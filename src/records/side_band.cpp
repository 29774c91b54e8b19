#include "records/side_band.h"

#include <algorithm>

#include <sys/mman.h>

#include "base/byte_cursor.h"

namespace hotline::records {
namespace {

bool has_misc(Record record, u16 flag) { return (record.misc() & flag) != 0; }

void read_file_identity(Record record, ByteCursor& cursor, MmapRecord& mapping) {
  if (has_misc(record, PERF_RECORD_MISC_MMAP_BUILD_ID)) {
    const size_t size = cursor.take(4).front();
    mapping.build_id =
        BuildId(cursor.take(BuildId::max_size).first(std::min(size, BuildId::max_size)));
    return;
  }
  mapping.device_major = cursor.read<u32>();
  mapping.device_minor = cursor.read<u32>();
  mapping.inode = cursor.read<u64>();
  mapping.inode_generation = cursor.read<u64>();
}

// `rest` is what follows the padded path: the evidence if there is any, and then the sample id.
MappingEvidence read_evidence(Bytes rest) {
  if (!text_of(rest).starts_with(MappingEvidence::tag)) return {};
  ByteCursor cursor(rest.subspan(MappingEvidence::tag.size()));
  const i64 process_started_ns = cursor.read<i64>();
  return {BuildId(cursor.take(cursor.read<u8>())), process_started_ns};
}

}  // namespace

MmapRecord decode_mmap(Record record) {
  ByteCursor cursor(record.body());
  MmapRecord mapping{.mode = record.cpu_mode(),
                     .pid = cursor.read<i32>(),
                     .tid = cursor.read<i32>(),
                     .start = ProcessAddress(cursor.read<u64>()),
                     .size = cursor.read<u64>(),
                     .offset = FileOffset(cursor.read<u64>())};
  if (record.type() == RecordType::mmap2) {
    read_file_identity(record, cursor, mapping);
    mapping.protection = cursor.read<u32>();
    mapping.flags = cursor.read<u32>();
  }
  if (!has_misc(record, PERF_RECORD_MISC_MMAP_DATA)) mapping.protection |= PROT_EXEC;
  const Bytes rest = cursor.rest();
  mapping.path = cursor.read_padded_string(rest.size());
  mapping.evidence =
      read_evidence(rest.subspan(std::min(align_up(mapping.path.size() + 1, 8), rest.size())));
  return mapping;
}

CommRecord decode_comm(Record record) {
  ByteCursor cursor(record.body());
  CommRecord comm{.pid = cursor.read<i32>(),
                  .tid = cursor.read<i32>(),
                  .exec = has_misc(record, PERF_RECORD_MISC_COMM_EXEC),
                  .name = ByteCursor(cursor.rest()).read_padded_string(cursor.remaining())};
  cursor.skip(std::min<u64>(align_up(comm.name.size() + 1, sizeof(u64)), cursor.remaining()));
  const auto tagged = [&](std::string_view tag) {
    if (!text_of(cursor.rest()).starts_with(tag)) return Bytes();
    cursor.skip(tag.size());
    return cursor.take(cursor.read<u32>());
  };
  comm.arguments = text_of(tagged(CommRecord::arguments_tag));
  comm.function = tagged(CommRecord::function_tag);
  return comm;
}

TaskRecord decode_task(Record record) {
  ByteCursor cursor(record.body());
  return {.pid = cursor.read<i32>(),
          .parent_pid = cursor.read<i32>(),
          .tid = cursor.read<i32>(),
          .parent_tid = cursor.read<i32>(),
          .time = cursor.read<u64>(),
          .already_running = has_misc(record, PERF_RECORD_MISC_FORK_EXEC)};
}

KsymbolRecord decode_ksymbol(Record record) {
  ByteCursor cursor(record.body());
  return {.start = ProcessAddress(cursor.read<u64>()),
          .size = cursor.read<u32>(),
          .kind = cursor.read<u16>(),
          .removed = (cursor.read<u16>() & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) != 0,
          .name = cursor.read_padded_string(cursor.remaining())};
}

LostRecord decode_lost(Record record) {
  ByteCursor cursor(record.body());
  return {.id = record.type() == RecordType::lost ? cursor.read<u64>() : 0,
          .count = cursor.read<u64>()};
}

DeferredCallchainRecord decode_deferred_callchain(Record record) {
  ByteCursor cursor(record.body());
  return {.cookie = cursor.read<u64>(), .addresses = cursor.read_array<u64>(cursor.read<u64>())};
}

SideBand decode_side_band(Record record, u64 time) {
  switch (record.type()) {
    case RecordType::mmap:
    case RecordType::mmap2:
      return {record, time, decode_mmap(record)};
    case RecordType::comm:
      return {record, time, decode_comm(record)};
    case RecordType::fork:
    case RecordType::exit:
      return {record, time, decode_task(record)};
    case RecordType::ksymbol:
      return {record, time, decode_ksymbol(record)};
    case RecordType::lost:
    case RecordType::lost_samples:
      return {record, time, decode_lost(record)};
    case RecordType::callchain_deferred:
      return {record, time, decode_deferred_callchain(record)};
    default:
      return {record, time};
  }
}

}  // namespace hotline::records

#include "text/script/side_band_text.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include "base/byte_cursor.h"
#include "base/printable.h"
#include "records/side_band.h"

namespace hotline::text {
namespace {

using records::Record;
using records::RecordType;

// As printf's %#x has it.
std::string hex_or_zero(u64 value) { return value == 0 ? "0" : fmt::format("{:#x}", value); }

std::string mapping_record_text(Record record, const records::MmapRecord& mapping) {
  const std::string range =
      fmt::format("{}/{}: [{}({}) @ {}", mapping.pid, mapping.tid, hex_or_zero(mapping.start.value),
                  hex_or_zero(mapping.size), hex_or_zero(mapping.offset.value));
  const auto letter = [&](u32 right, char shown) {
    return mapping.protection & right ? shown : '-';
  };
  if (record.type() == RecordType::mmap) {
    const bool is_data = (record.misc() & PERF_RECORD_MISC_MMAP_DATA) != 0;
    return fmt::format("MMAP {}]: {} {}", range, is_data ? 'r' : 'x', mapping.path);
  }
  const std::string identity =
      mapping.build_id.empty()
          ? fmt::format("{:02x}:{:02x} {} {}", mapping.device_major, mapping.device_minor,
                        mapping.inode, mapping.inode_generation)
          : fmt::format("<{}>", mapping.build_id.hex());
  return fmt::format("MMAP2 {} {}]: {}{}{}{} {}", range, identity, letter(PROT_READ, 'r'),
                     letter(PROT_WRITE, 'w'), letter(PROT_EXEC, 'x'),
                     (mapping.flags & MAP_SHARED) != 0 ? 's' : 'p', mapping.path);
}

std::string switch_record_text(Record record) {
  const bool leaves = (record.misc() & PERF_RECORD_MISC_SWITCH_OUT) != 0;
  const bool preempted = (record.misc() & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0;
  const char* direction = !leaves ? "IN" : preempted ? "OUT preempt" : "OUT";
  if (record.type() == RecordType::context_switch) return fmt::format("SWITCH {:11}", direction);
  const PackedArray<i32> other = ByteCursor(record.body()).read_array<i32>(2);
  return fmt::format("SWITCH_CPU_WIDE {:11}  {} pid/tid: {:5}/{:<5}", direction,
                     leaves ? "next" : "prev", other[0], other[1]);
}

std::string task_record_text(const char* type, const records::TaskRecord& task) {
  return fmt::format("{}({}:{}):({}:{})", type, task.pid, task.tid, task.parent_pid,
                     task.parent_tid);
}

}  // namespace

void ScriptSideBand::print(const records::SideBand& record, ScriptOutput& output) {
  records::SampleRecord sample;
  static_cast<records::SampleId&>(sample) = decoder_.decode_sample_id(record.record);
  sample.mode = record.record.cpu_mode();
  const Line line = describe(record, sample);
  if (line.text.empty()) return;
  start_.print(sample, {.serial = ++lines_, .comm = name_of(line.tid)}, sample.time, output);
  output.put("PERF_RECORD_" + printable(line.text) + "\n");
  output.flush_if_full();
}

ScriptSideBand::Line ScriptSideBand::describe(const records::SideBand& record,
                                              const records::SampleId& id) {
  switch (record.type()) {
    case RecordType::comm: {
      const auto& comm = *record.as<records::CommRecord>();
      names_[comm.tid] = comm.name;
      if (!shown_.tasks) return {};
      return {
          fmt::format("COMM{}: {}:{}/{}", comm.exec ? " exec" : "", comm.name, comm.pid, comm.tid),
          comm.tid};
    }
    case RecordType::fork: {
      const auto& task = *record.as<records::TaskRecord>();
      if (names_.contains(task.parent_tid)) {
        names_.insert_or_assign(task.tid, name_of(task.parent_tid));
      }
      return {shown_.tasks ? task_record_text("FORK", task) : "", task.tid};
    }
    case RecordType::exit: {
      const auto& task = *record.as<records::TaskRecord>();
      return {shown_.tasks ? task_record_text("EXIT", task) : "", task.tid};
    }
    case RecordType::mmap:
    case RecordType::mmap2: {
      const auto& mapping = *record.as<records::MmapRecord>();
      return {shown_.mappings ? mapping_record_text(record.record, mapping) : "", mapping.tid};
    }
    case RecordType::context_switch:
    case RecordType::context_switch_cpu_wide:
      return {shown_.switches ? switch_record_text(record.record) : "", id.tid};
    case RecordType::lost:
      if (!shown_.losses) return {};
      return {fmt::format("LOST lost {}", record.as<records::LostRecord>()->count), id.tid};
    default:
      return {};
  }
}

std::string ScriptSideBand::name_of(i32 tid) const {
  const auto name = names_.find(tid);
  return name != names_.end() ? name->second : fmt::format(":{}", tid);
}

}  // namespace hotline::text

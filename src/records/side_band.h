#pragma once

// The records that say what samples mean: which thread is which, and what is mapped where. Text
// fields point into the record. Each decode function throws Malformed.

#include <string_view>
#include <variant>

#include "base/address.h"
#include "base/build_id.h"
#include "records/record.h"

namespace hotline::records {

// What hotline found out about a mapping while its process ran. It is stored in the record, after
// the path, where perf does not look.
struct MappingEvidence {
  // A digest of a file that has no build id. In the build id's place, perf would refuse the file.
  BuildId content_id;
  // For JIT code: when the process began, by the clock that dates files. Zero if it is not known.
  i64 process_started_ns = 0;

  static constexpr std::string_view tag = "hotline1";
  bool operator==(const MappingEvidence&) const = default;
};

// MMAP and MMAP2. The kernel and its modules have pid -1.
struct MmapRecord {
  CpuMode mode = CpuMode::user;
  i32 pid = 0;
  i32 tid = 0;
  ProcessAddress start;
  u64 size = 0;
  FileOffset offset;  // For the kernel: the address of the symbol that ends `path`.
  // MMAP2 has either the next four or a build id. MMAP has neither.
  u32 device_major = 0;
  u32 device_minor = 0;
  u64 inode = 0;
  u64 inode_generation = 0;
  BuildId build_id;
  u32 protection = 0;  // PROT_*; for MMAP, only PROT_EXEC is known.
  u32 flags = 0;       // MAP_*
  std::string_view path;
  MappingEvidence evidence;
};

struct CommRecord {
  i32 pid = 0;
  i32 tid = 0;
  bool exec = false;
  std::string_view name;
  // What hotline read of the process's arguments, each ending in a zero. They are stored like
  // MappingEvidence.
  std::string_view arguments;
  // Or else the record is only there to describe a runtime's function: see ingest/woven_records.h.
  Bytes function;

  static constexpr std::string_view arguments_tag = "hotline:";
  static constexpr std::string_view function_tag = "hotline#";
};

// FORK and EXIT.
struct TaskRecord {
  i32 pid = 0;
  i32 parent_pid = 0;
  i32 tid = 0;
  i32 parent_tid = 0;
  u64 time = 0;
  // A fork that the recorder made up for a running process, whose mappings follow in full.
  bool already_running = false;
};

// Kernel code that came or went while sampling: a BPF program, a trampoline.
struct KsymbolRecord {
  ProcessAddress start;
  u32 size = 0;
  u16 kind = PERF_RECORD_KSYMBOL_TYPE_UNKNOWN;
  bool removed = false;
  std::string_view name;
};

// LOST (records that found the ring full) and LOST_SAMPLES (which has no id).
struct LostRecord {
  u64 id = 0;
  u64 count = 0;
};

// The user part of the call chains of a thread's earlier samples with this cookie.
struct DeferredCallchainRecord {
  u64 cookie = 0;
  PackedArray<u64> addresses;
};

MmapRecord decode_mmap(Record record);
CommRecord decode_comm(Record record);
TaskRecord decode_task(Record record);
KsymbolRecord decode_ksymbol(Record record);
LostRecord decode_lost(Record record);
DeferredCallchainRecord decode_deferred_callchain(Record record);

// Any record but a sample, decoded once for all who want it.
struct SideBand {
  Record record;
  u64 time = 0;  // Zero if it has none.
  // Empty for a type that hotline only passes on.
  std::variant<std::monostate, MmapRecord, CommRecord, TaskRecord, KsymbolRecord, LostRecord,
               DeferredCallchainRecord>
      fields;

  RecordType type() const { return record.type(); }
  // Null for any other kind.
  template <typename Fields>
  const Fields* as() const {
    return std::get_if<Fields>(&fields);
  }
};

SideBand decode_side_band(Record record, u64 time);

}  // namespace hotline::records

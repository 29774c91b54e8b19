#pragma once

// The layout of perf.data. A file can be read in any order:
//
//   StoredHeader | ids | attributes, each with the Section of its ids | records | features
//
// The features are a table with one Section for each bit set in the header, and then their bytes.
// A pipe has only the header's first two words, and then records. Attributes and features are
// records too there, and come first. All numbers are in the recorder's byte order.

#include <array>

#include "base/integers.h"

namespace hotline::perfdata {

constexpr u64 format_magic = 0x32454c4946524550;  // "PERFILE2", on a little-endian machine.
constexpr u64 pipe_header_size = 16;
// Texts in features, and paths in build id entries, are padded to a multiple of this.
constexpr size_t text_alignment = 64;
// In a build id entry's `misc`: the id's length follows its 20 bytes.
constexpr u16 build_id_has_size = 1 << 15;
constexpr size_t build_id_field_size = 24;
// The kind of EVENT_UPDATE record that carries a name.
constexpr u64 event_update_name = 2;
constexpr u64 memory_topology_version = 1;
constexpr u32 clock_data_version = 1;
constexpr const char* unnamed_group = "{anon_group}";

struct Section {
  u64 offset = 0;
  u64 size = 0;

  u64 end() const { return offset + size; }
  bool fits_in(u64 file_size) const { return offset <= file_size && size <= file_size - offset; }
};

struct StoredHeader {
  u64 magic = format_magic;
  u64 size = sizeof(StoredHeader);
  u64 attribute_size = 0;  // With the Section that follows each.
  Section attributes;
  Section data;
  Section event_types;
  std::array<u64, 4> feature_bits{};
};

enum class Feature : u32 {
  tracing_data = 1,
  build_id,
  hostname,
  os_release,
  version,
  architecture,
  cpu_count,
  cpu_description,
  cpu_id,
  total_memory,
  command_line,
  event_descriptions,
  cpu_topology,
  numa_topology,
  branch_stack,
  pmu_mappings,
  group_descriptions,
  auxtrace,
  stat,
  cache,
  sample_time,
  memory_topology,
  clock_resolution,
  folder_format,
  bpf_programs,
  bpf_types,
  compressed,
  cpu_pmu_capabilities,
  clock_data,
  hybrid_topology,
  pmu_capabilities,
};
constexpr u32 feature_count = 256;

// What a recording may ask of its reader. docs/formats.md lists them for users.
namespace limits {
constexpr u64 events = 16'384;
constexpr u64 event_ids = u64{1} << 22;
constexpr u64 attribute_bytes = 4096;
// For the features together, and for a pipe's tracing data.
constexpr u64 description_bytes = u64{64} << 20;
// In any one list of a feature: build ids, arguments, nodes, PMUs.
constexpr u64 list_entries = u64{1} << 20;
constexpr u64 folder_files = 4096;
constexpr u64 waiting_record_bytes = u64{512} << 20;
constexpr int zstd_window_bits = 27;
// Compressed records may grow by this factor, after the first `free_expansion_bytes`.
constexpr u64 expansion = 10'000;
constexpr u64 free_expansion_bytes = u64{64} << 20;
}  // namespace limits

}  // namespace hotline::perfdata

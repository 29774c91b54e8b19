#include "perfdata/features.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/flat_map.h"

namespace hotline::perfdata {
namespace {

void read_version(std::string_view version, records::RunDescription& run) {
  for (const auto purpose : {records::Purpose::profile, records::Purpose::c2c}) {
    if (!version.ends_with(purpose_suffix(purpose))) continue;
    version.remove_suffix(purpose_suffix(purpose).size());
    run.purpose = purpose;
  }
  run.is_gated = version.ends_with(gated_suffix);
  if (run.is_gated) version.remove_suffix(gated_suffix.size());
  run.recorder_version = version;
}

using records::RunDescription;

void read_build_ids(FieldReader& fields, RunDescription& run) {
  while (!fields.at_end() && run.build_ids.size() < limits::list_entries) {
    fields.skip(sizeof(u32));
    const auto misc = fields.number<u16>();
    const u64 size = fields.number<u16>();
    const Bytes entry = fields.take(size - records::Record::header_size);
    run.build_ids.push_back(read_build_id_entry({entry, fields.swapped()}, misc));
  }
}

// A description belongs to the event that has its first id; without ids, they go by position.
void read_event_names(FieldReader& fields, RunDescription& run) {
  FlatMap<u64, size_t> event_by_first_id;
  for (size_t index = 0; index < run.events.size(); ++index) {
    if (!run.events[index].ids.empty()) event_by_first_id[run.events[index].ids.front()] = index;
  }
  const u32 count = fields.count();
  const auto attribute_size = fields.number<u32>();
  for (size_t position = 0; position < count; ++position) {
    fields.skip(attribute_size);
    const u64 id_count = fields.number<u32>();
    std::string name = fields.text();
    FieldReader ids(fields.take(id_count * sizeof(u64)), fields.swapped());
    const auto owner =
        id_count == 0 ? event_by_first_id.end() : event_by_first_id.find(ids.number<u64>());
    const size_t index = owner == event_by_first_id.end() ? position : owner->second;
    if (index < run.events.size()) run.events[index].name = std::move(name);
  }
}

void read_groups(FieldReader& fields, RunDescription& run) {
  u64 first_free = 0;
  for (u32 count = fields.count(); count > 0; --count) {
    const std::string name = fields.text();
    const u64 leader = fields.number<u32>();
    const u64 end = leader + fields.number<u32>();
    if (leader < first_free || end > run.events.size()) {
      throw Malformed("a group has members that are not there");
    }
    for (u64 member = leader; member < end; ++member) {
      run.events[member].group_leader = leader;
      run.events[member].group_name = name == unnamed_group ? "" : name.substr(0, 256);
    }
    first_free = end;
  }
}

void read_numa_nodes(FieldReader& fields, RunDescription& run) {
  for (u32 count = fields.count(); count > 0; --count) {
    run.numa_nodes.push_back(
        {fields.number<u32>(), fields.number<u64>(), fields.number<u64>(), fields.text()});
  }
}

// Memory comes in blocks of one size, and each node has a bitmap of those that are its own.
void read_memory_ranges(FieldReader& fields, RunDescription& run) {
  if (fields.number<u64>() != memory_topology_version) return;
  const auto block_size = fields.number<u64>();
  std::vector<records::MemoryRange>& ranges = run.memory_ranges;
  for (auto nodes = fields.number<u64>(); nodes > 0; --nodes) {
    const u32 node = fields.number<u64>();
    fields.skip(sizeof(u64));
    const auto blocks = fields.number<u64>();
    u64 word = 0;
    for (u64 block = 0; block < blocks && ranges.size() < limits::list_entries; ++block) {
      word = block % 64 == 0 ? fields.number<u64>() : word >> 1;
      if ((word & 1) == 0) continue;
      const u64 start = block * block_size;
      if (ranges.empty() || ranges.back().node != node || ranges.back().end != start) {
        ranges.push_back({start, start, node});
      }
      ranges.back().end += block_size;
    }
  }
  std::ranges::sort(ranges, {}, &records::MemoryRange::start);
}

void read_sample_times(FieldReader& fields, RunDescription& run) {
  const auto first = fields.number<u64>();
  const auto last = fields.number<u64>();
  if (last == 0 || last < first) return;  // A pipe's header is written before its samples.
  run.first_sample_time = first;
  run.last_sample_time = last;
}

}  // namespace

std::string_view name_of(Feature feature) {
  constexpr std::array names{"",
                             "TRACING_DATA",
                             "BUILD_ID",
                             "HOSTNAME",
                             "OSRELEASE",
                             "VERSION",
                             "ARCH",
                             "NRCPUS",
                             "CPUDESC",
                             "CPUID",
                             "TOTAL_MEM",
                             "CMDLINE",
                             "EVENT_DESC",
                             "CPU_TOPOLOGY",
                             "NUMA_TOPOLOGY",
                             "BRANCH_STACK",
                             "PMU_MAPPINGS",
                             "GROUP_DESC",
                             "AUXTRACE",
                             "STAT",
                             "CACHE",
                             "SAMPLE_TIME",
                             "MEM_TOPOLOGY",
                             "CLOCKID",
                             "DIR_FORMAT",
                             "BPF_PROG_INFO",
                             "BPF_BTF",
                             "COMPRESSED",
                             "CPU_PMU_CAPS",
                             "CLOCK_DATA",
                             "HYBRID_TOPOLOGY",
                             "PMU_CAPS"};
  const auto index = static_cast<size_t>(feature);
  return index < names.size() ? names[index] : "";
}

bool is_interpreted(Feature feature) {
  constexpr std::array skipped{Feature::cpu_topology, Feature::auxtrace, Feature::cache,
                               Feature::bpf_programs, Feature::bpf_types};
  return !name_of(feature).empty() && std::ranges::count(skipped, feature) == 0;
}

records::RecordedBuildId read_build_id_entry(FieldReader fields, u16 misc) {
  fields.skip(sizeof(i32));  // The pid of a guest, or -1.
  const Bytes id = fields.take(build_id_field_size);
  const size_t size = (misc & build_id_has_size) != 0 ? id[BuildId::max_size] : BuildId::max_size;
  const auto mode = records::CpuMode{static_cast<u8>(misc & PERF_RECORD_MISC_CPUMODE_MASK)};
  return {.path = std::string(fields.read_padded_string(fields.remaining())),
          .id = BuildId(id.first(std::min(size, BuildId::max_size))),
          .mode = mode <= records::CpuMode::guest_user ? mode : records::CpuMode::unknown};
}

void apply_feature(Feature feature, FieldReader fields, RunDescription& run) {
  switch (feature) {
    case Feature::tracing_data:
      return append_bytes(run.tracing_data, fields.rest());
    case Feature::build_id:
      return read_build_ids(fields, run);
    case Feature::hostname:
      run.hostname = fields.text();
      return;
    case Feature::os_release:
      run.os_release = fields.text();
      return;
    case Feature::version:
      read_version(fields.text(), run);
      return;
    case Feature::architecture:
      run.machine = fields.text();
      return;
    case Feature::cpu_count:
      run.cpus_available = fields.count();
      run.cpus_online = fields.count();
      return;
    case Feature::cpu_description:
      run.cpu_description = fields.text();
      return;
    case Feature::cpu_id:
      run.cpu_id = fields.text();
      return;
    case Feature::total_memory:
      run.total_memory_kb = fields.number<u64>();
      return;
    case Feature::command_line:
      for (u32 count = fields.count(); count > 0; --count) {
        run.command_line.push_back(fields.text());
      }
      return;
    case Feature::event_descriptions:
      return read_event_names(fields, run);
    case Feature::numa_topology:
      return read_numa_nodes(fields, run);
    case Feature::pmu_mappings:
      for (u32 count = fields.count(); count > 0; --count) {
        run.pmus.push_back({fields.number<u32>(), fields.text()});
      }
      return;
    case Feature::group_descriptions:
      return read_groups(fields, run);
    case Feature::memory_topology:
      return read_memory_ranges(fields, run);
    case Feature::clock_data:
      if (fields.number<u32>() != clock_data_version) return;
      run.clock_reference = {fields.number<u32>(), fields.number<u64>(), fields.number<u64>()};
      return;
    case Feature::sample_time:
      return read_sample_times(fields, run);
    default:
      return;
  }
}

}  // namespace hotline::perfdata

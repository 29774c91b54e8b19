#include <algorithm>
#include <numeric>

#include "perfdata/attributes.h"
#include "perfdata/features.h"

namespace hotline::perfdata {
namespace {

using records::Event;
using records::RunDescription;

size_t padded_text_size(std::string_view text) { return align_up(text.size() + 1, text_alignment); }

void append_padded_text(ByteBuffer& output, std::string_view text) {
  append_bytes(output, bytes_of(text));
  output.resize(output.size() + padded_text_size(text) - text.size());
}

void append_text(ByteBuffer& output, std::string_view text) {
  append<u32>(output, padded_text_size(text));
  append_padded_text(output, text);
}

void append_build_id(ByteBuffer& output, const records::RecordedBuildId& entry) {
  constexpr i32 host = -1;
  const size_t size = records::Record::header_size + sizeof host + build_id_field_size +
                      padded_text_size(entry.path);
  if (entry.id.empty() || size > records::Record::max_size) return;
  const u16 misc = static_cast<u16>(entry.mode) | build_id_has_size;
  append(output, perf_event_header{0, misc, static_cast<u16>(size)});
  append(output, host);
  std::array<u8, build_id_field_size> id{};
  std::ranges::copy(entry.id.bytes(), id.begin());
  id[BuildId::max_size] = entry.id.bytes().size();
  append(output, id);
  append_padded_text(output, entry.path);
}

ByteBuffer encode_event_descriptions(const RunDescription& run) {
  const u32 attribute_size = attribute_size_for(run.events);
  ByteBuffer output;
  append<u32>(output, run.events.size());
  append(output, attribute_size);
  for (const Event& event : run.events) {
    append_attribute(output, event, attribute_size);
    append<u32>(output, event.ids.size());
    append_text(output, event.name);
    for (const u64 id : event.ids) append(output, id);
  }
  return output;
}

// Adds a feature that is a count and so many entries, unless there are none.
template <typename Entry, typename AppendEntry>
void add_list(FeatureBytes& features, Feature feature, const std::vector<Entry>& entries,
              const AppendEntry& append_entry) {
  if (entries.empty()) return;
  ByteBuffer& output = features[feature];
  append<u32>(output, entries.size());
  for (const Entry& entry : entries) append_entry(output, entry);
}

void add_groups(FeatureBytes& features, const RunDescription& run) {
  const auto members_of = [&](u32 leader) -> u32 {
    return std::ranges::count(run.events, std::optional(leader), &Event::group_leader);
  };
  std::vector<u32> leaders;
  for (u32 index = 0; index < run.events.size(); ++index) {
    if (run.events[index].group_leader == index && members_of(index) > 1) leaders.push_back(index);
  }
  add_list(features, Feature::group_descriptions, leaders, [&](ByteBuffer& output, u32 leader) {
    const std::string& name = run.events[leader].group_name;
    append_text(output, name.empty() ? unnamed_group : name);
    append(output, leader);
    append(output, members_of(leader));
  });
}

ByteBuffer encode_memory_ranges(const std::vector<records::MemoryRange>& ranges) {
  u64 block_size = 0;
  for (const records::MemoryRange& range : ranges) {
    block_size = std::gcd(block_size, std::gcd(range.start, range.end));
  }
  const u64 blocks = ranges.back().end / block_size;
  std::map<u64, std::vector<u64>> bitmaps;
  for (const records::MemoryRange& range : ranges) {
    std::vector<u64>& bitmap = bitmaps.try_emplace(range.node, (blocks + 63) / 64).first->second;
    for (u64 block = range.start / block_size; block < range.end / block_size; ++block) {
      bitmap[block / 64] |= u64{1} << block % 64;
    }
  }
  ByteBuffer output;
  append(output, std::array<u64, 3>{memory_topology_version, block_size, bitmaps.size()});
  for (const auto& [node, bitmap] : bitmaps) {
    append(output, std::array{node, blocks, blocks});
    for (const u64 word : bitmap) append(output, word);
  }
  return output;
}

void add_machine(FeatureBytes& features, const RunDescription& run) {
  const auto add_text = [&](Feature feature, const std::string& text) {
    if (!text.empty()) append_text(features[feature], text);
  };
  add_text(Feature::hostname, run.hostname);
  add_text(Feature::os_release, run.os_release);
  add_text(Feature::version, run.recorder_version + std::string(run.is_gated ? gated_suffix : "") +
                                 std::string(purpose_suffix(run.purpose)));
  add_text(Feature::architecture, run.machine);
  add_text(Feature::cpu_description, run.cpu_description);
  add_text(Feature::cpu_id, run.cpu_id);
  if (run.cpus_available != 0) {
    append(features[Feature::cpu_count], std::array{run.cpus_available, run.cpus_online});
  }
  if (run.total_memory_kb != 0) append(features[Feature::total_memory], run.total_memory_kb);
  add_list(features, Feature::numa_topology, run.numa_nodes,
           [](ByteBuffer& output, const records::NumaNode& node) {
             append(output, node.number);
             append(output, std::array{node.total_memory_kb, node.free_memory_kb});
             append_text(output, node.cpus);
           });
  if (!run.memory_ranges.empty()) {
    features[Feature::memory_topology] = encode_memory_ranges(run.memory_ranges);
  }
  add_list(features, Feature::pmu_mappings, run.pmus,
           [](ByteBuffer& output, const records::PmuMapping& pmu) {
             append(output, pmu.type);
             append_text(output, pmu.name);
           });
}

}  // namespace

FeatureBytes encode_features(const RunDescription& run) {
  FeatureBytes features;
  add_machine(features, run);
  add_list(features, Feature::command_line, run.command_line, append_text);
  features[Feature::event_descriptions] = encode_event_descriptions(run);
  add_groups(features, run);
  if (!run.tracing_data.empty()) features[Feature::tracing_data] = run.tracing_data;
  for (const records::RecordedBuildId& entry : run.build_ids) {
    append_build_id(features[Feature::build_id], entry);
  }
  const auto has_branches = [](const Event& event) { return event.has(PERF_SAMPLE_BRANCH_STACK); };
  if (std::ranges::any_of(run.events, has_branches)) features[Feature::branch_stack] = {};
  if (const auto& clock = run.clock_reference) {
    append(features[Feature::clock_data], std::array{clock_data_version, clock->clock_id});
    append(features[Feature::clock_data], std::array{clock->time_of_day, clock->clock_time});
  }
  if (run.first_sample_time && run.last_sample_time) {
    append(features[Feature::sample_time],
           std::array{*run.first_sample_time, *run.last_sample_time});
  }
  return features;
}

}  // namespace hotline::perfdata

#include "analysis/c2c/offsets.h"

#include <algorithm>

#include "base/string_tools.h"

namespace hotline::analysis::c2c {
namespace {

using sharing::Row;
using sharing::Trait;
using sharing::Traits;
using Rows = std::vector<const Row*>;

class Topology {
 public:
  explicit Topology(const records::RunDescription& run) : ranges_(run.memory_ranges) {
    for (const records::NumaNode& node : run.numa_nodes) {
      for (const u32 cpu : parse_cpu_list(node.cpus).value_or(std::vector<u32>{})) {
        nodes_[static_cast<i32>(cpu)] = node.number;
      }
    }
  }

  u32 node_of_cpu(i32 cpu) const {
    const auto found = nodes_.find(cpu);
    return found == nodes_.end() ? 0 : found->second;
  }

  void add_node_of(u64 physical_address, std::set<u32>& nodes) const {
    const auto range =
        std::ranges::upper_bound(ranges_, physical_address, {}, &records::MemoryRange::end);
    if (physical_address != 0 && range != ranges_.end() && range->start <= physical_address) {
      nodes.insert(range->node);
    }
  }

 private:
  const std::vector<records::MemoryRange>& ranges_;
  FlatMap<i32, u32> nodes_;
};

// A latency counts under the first of these that fits.
constexpr std::array latency_classes{Trait::remote_hitm, Trait::local_hitm, Trait::remote_peer,
                                     Trait::local_peer, Trait::load};

double mean_latency(const Rows& rows, Trait wanted) {
  double cycles = 0;
  double samples = 0;
  for (const Row* row : rows) {
    const auto* first = std::ranges::find_if(
        latency_classes, [row](Trait trait) { return row->touch.traits.has(trait); });
    if (first == latency_classes.end() || *first != wanted) continue;
    cycles += row->weight;
    samples += row->count;
  }
  return samples > 0 ? cycles / samples : 0;
}

std::array<u64, 5> key_of(const Row& row, const sharing::Snapshot& snapshot, const Query& query) {
  const process::ThreadLabel& thread = snapshot.thread_of(row.touch);
  const std::array<u64, 4> values{static_cast<u64>(thread.pid), static_cast<u64>(thread.tid),
                                  row.code_address.value, static_cast<u64>(row.touch.code.module)};
  std::array<u64, 5> key{row.touch.bytes.offset};
  for (const Coalesce field : query.coalesce) {
    key[1 + static_cast<size_t>(field)] = values[static_cast<size_t>(field)];
  }
  return key;
}

OffsetRow sum_offset(const Rows& rows, const Topology& topology, bool peer) {
  OffsetRow sum;
  std::set<u64> physical_addresses;
  for (const Row* row : rows) {
    const sharing::Touch& touch = row->touch;
    sum.counters.add(touch.traits, row->count);
    OffsetRow::Node& node = sum.nodes[topology.node_of_cpu(touch.cpu)];
    node.counters.add(touch.traits, row->count);
    node.cpus.insert(std::max(touch.cpu, 0));
    topology.add_node_of(touch.physical_address, sum.memory_nodes);
    if (touch.physical_address != 0) physical_addresses.insert(touch.physical_address);
  }
  sum.offset = rows.front()->touch.bytes.offset;
  sum.code_address = rows.front()->code_address;
  sum.physical_addresses = physical_addresses.size();
  sum.remote_latency = mean_latency(rows, peer ? Trait::remote_peer : Trait::remote_hitm);
  sum.local_latency = mean_latency(rows, peer ? Trait::local_peer : Trait::local_hitm);
  sum.load_latency = mean_latency(rows, Trait::load);
  return sum;
}

}  // namespace

void add_hardware_figures(Line& line, const sharing::Line& sampled,
                          const sharing::Snapshot& snapshot, const Query& query, Sites& sites) {
  const Topology topology(*snapshot.run);
  std::map<std::array<u64, 5>, Rows> groups;
  for (const Row& row : sampled.rows) {
    line.counters.add(row.touch.traits, row.count);
    topology.add_node_of(row.touch.physical_address, line.memory_nodes);
    groups[key_of(row, snapshot, query)].push_back(&row);
  }
  line.physical_addresses = sampled.physical_changes;

  const Traits metric = traits_of(*query.metric);
  for (const auto& [key, rows] : groups) {
    OffsetRow sum = sum_offset(rows, topology, query.metric == Metric::peer);
    if (!query.show_all && sum.counters.sum(metric) + sum.counters[Trait::store] == 0) continue;
    const sharing::Touch& first = rows.front()->touch;
    sum.thread = snapshot.thread_of(first);
    sum.site = sites.site_of(sites.chain_of(snapshot, first), query.source_lines);
    if (query.callers) sum.callers = sites.callers_of(snapshot, rows, *query.callers);
    line.offsets.push_back(std::move(sum));
  }
  std::ranges::stable_sort(line.offsets, {}, [metric](const OffsetRow& row) {
    return std::pair(row.offset, -row.counters.sum(metric));
  });
}

}  // namespace hotline::analysis::c2c

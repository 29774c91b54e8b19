#include "text/c2c/perf_tables.h"

#include <fmt/format.h>

#include "base/printable.h"
#include "text/c2c/columns.h"

namespace hotline::text::c2c {
namespace {

using analysis::c2c::Metric;
using analysis::c2c::Report;
using sharing::Trait;
using sharing::Traits;

struct Total {
  std::string_view label;
  Traits traits;
};

constexpr Traits llc_misses{Trait::local_dram, Trait::remote_dram, Trait::remote_hit,
                            Trait::remote_hitm};

void append_entry(std::string& output, std::string_view label, std::string_view value) {
  output += fmt::format("  {:<34}: {}\n", label, value);
}

void append_totals(std::string& output, const sharing::Counters& counters,
                   std::initializer_list<Total> totals) {
  for (const auto& [label, traits] : totals) {
    append_entry(output, label, fmt::format("{:10.0f}", counters.sum(traits)));
  }
}

void append_trace_totals(std::string& output, const sharing::Counters& counters) {
  using enum Trait;
  output += banner("Trace Event Information");
  append_totals(output, counters,
                {{"Total records", {record}},
                 {"Locked Load/Store Operations", {locked}},
                 {"Load Operations", {load}},
                 {"Loads - uncacheable", {load_uncacheable}},
                 {"Loads - IO", {load_io}},
                 {"Loads - Miss", {load_miss}},
                 {"Loads - no mapping", {load_without_address}},
                 {"Load Fill Buffer Hit", {fill_buffer_hit}},
                 {"Load L1D hit", {l1_hit}},
                 {"Load L2D hit", {l2_hit}},
                 {"Load LLC hit", {llc_hit, local_hitm}},
                 {"Load Local HITM", {local_hitm}},
                 {"Load Remote HITM", {remote_hitm}},
                 {"Load Remote HIT", {remote_hit}},
                 {"Load Local DRAM", {local_dram}},
                 {"Load Remote DRAM", {remote_dram}},
                 {"Load MESI State Exclusive", {exclusive_state}},
                 {"Load MESI State Shared", {shared_state}},
                 {"Load LLC Misses", llc_misses},
                 {"Load access blocked by data", {blocked_by_data}},
                 {"Load access blocked by address", {blocked_by_address}},
                 {"Load HIT Local Peer", {local_peer}},
                 {"Load HIT Remote Peer", {remote_peer}}});
  const double misses = counters.sum(llc_misses);
  for (const auto& [label, traits] : {Total{"LLC Misses to Local DRAM", {local_dram}},
                                      Total{"LLC Misses to Remote DRAM", {remote_dram}},
                                      Total{"LLC Misses to Remote cache (HIT)", {remote_hit}},
                                      Total{"LLC Misses to Remote cache (HITM)", {remote_hitm}}}) {
    append_entry(output, label,
                 fmt::format("{:10.1f}%", misses > 0 ? 100 * counters.sum(traits) / misses : 0));
  }
  append_totals(output, counters,
                {{"Store Operations", {store}},
                 {"Store - uncacheable", {store_uncacheable}},
                 {"Store - no mapping", {store_without_address}},
                 {"Store L1D Hit", {store_l1_hit}},
                 {"Store L1D Miss", {store_l1_miss}},
                 {"Store No available memory level", {store_without_level}},
                 {"No Page Map Rejects", {unmapped}},
                 {"Unable to parse data source", {unparsed}}});
}

void append_shared_totals(std::string& output, const Report& report) {
  using enum Trait;
  output += banner("Global Shared Cache Line Event Information");
  append_entry(output, "Total Shared Cache Lines", fmt::format("{:10}", report.shared_lines));
  append_totals(output, report.shared_counters,
                {{"Load HITs on shared lines", {load}},
                 {"Fill Buffer Hits on shared lines", {fill_buffer_hit}},
                 {"L1D hits on shared lines", {l1_hit}},
                 {"L2D hits on shared lines", {l2_hit}},
                 {"LLC hits on shared lines", {llc_hit, local_hitm}},
                 {"Load hits on peer cache or nodes", sharing::any_peer},
                 {"Locked Access on shared lines", {locked}},
                 {"Blocked Access on shared lines", {blocked_by_data, blocked_by_address}},
                 {"Store HITs on shared lines", {store}},
                 {"Store L1D hits on shared lines", {store_l1_hit}},
                 {"Store No available memory level", {store_without_level}},
                 {"Total Merged records", {store, local_hitm, remote_hitm}}});
}

void append_details(std::string& output, const Report& report) {
  constexpr std::array metrics{"Total HITMs", "Local HITMs", "Remote HITMs", "Peer Snoop"};
  constexpr std::array keys{",pid", ",tid", ",iaddr", ",dso"};
  output += banner("c2c details");
  std::string_view label = "Events";
  for (const records::Event& event : report.run->events) {
    append_entry(output, std::exchange(label, ""), printable(event.name));
  }
  append_entry(output, "Cachelines sort on", metrics[static_cast<size_t>(*report.query.metric)]);
  std::string grouping = "offset";
  for (const auto key : report.query.coalesce) grouping += keys[static_cast<size_t>(key)];
  append_entry(output, "Cacheline data grouping", grouping);
}

struct CountedColumn {
  Column column;
  Traits traits;
};

std::vector<CountedColumn> counted_columns(bool peer) {
  using enum Trait;
  const std::string_view snoops = peer ? "-Load Peer" : "-Load Hitm";
  return {{{snoops, "Total"}, peer ? sharing::any_peer : sharing::any_hitm},
          {{snoops, peer ? "Local" : "LclHitm"}, {peer ? local_peer : local_hitm}},
          {{snoops, peer ? "Remote" : "RmtHitm"}, {peer ? remote_peer : remote_hitm}},
          {{"Total", "records"}, all_levels},
          {{"Total", "Loads"}, load_levels},
          {{"Total", "Stores"}, {store}},
          {{"-Stores", "L1Hit"}, {store_l1_hit}},
          {{"-Stores", "L1Miss"}, {store_l1_miss}},
          {{"-Stores", "N/A"}, {store_without_level}},
          {{"-Core Load Hit", "FB"}, {fill_buffer_hit}},
          {{"-Core Load Hit", "L1"}, {l1_hit}},
          {{"-Core Load Hit", "L2"}, {l2_hit}},
          {{"-LLC Load Hit", "LclHit", 8}, {llc_hit}},
          {{"-LLC Load Hit", "LclHitm"}, {local_hitm}},
          {{"-RMT Load Hit", "RmtHit", 8}, {remote_hit}},
          {{"-RMT Load Hit", "RmtHitm"}, {remote_hitm}},
          {{"-Load Dram", "Lcl", 8}, {local_dram}},
          {{"-Load Dram", "Rmt", 8}, {remote_dram}}};
}

}  // namespace

std::string totals_tables(const Report& report) {
  std::string output;
  append_trace_totals(output, report.totals.counters);
  output += '\n';
  append_shared_totals(output, report);
  output += '\n';
  append_details(output, report);
  return output;
}

std::string line_table(const Report& report) {
  constexpr std::array<std::string_view, 4> metrics{"Tot", "Lcl", "Rmt", "Peer"};
  const bool peer = report.query.metric == Metric::peer;
  const std::string_view place =
      report.line_size > sharing::line_bytes ? "-Double-Cacheline" : "-Cacheline";
  std::vector<Column> columns{
      {"", "Index", 5},
      {place, "Address", 18},
      {place, "Node", 4},
      {place, "PA cnt", 6},
      {metrics[static_cast<size_t>(*report.query.metric)], peer ? "Snoop" : "Hitm"}};
  const std::vector<CountedColumn> counted = counted_columns(peer);
  for (const CountedColumn& entry : counted) columns.push_back(entry.column);

  std::string output = banner("Shared Data Cache Line Table") + heading_of(columns);
  for (size_t index = 0; index < report.lines.size(); ++index) {
    const analysis::c2c::Line& line = report.lines[index];
    std::vector cells{std::to_string(index), fmt::format("{:#x}", line.address.value),
                      memory_node_cell(line), std::to_string(line.physical_addresses),
                      percent_cell(line.percent, 100)};
    for (const CountedColumn& entry : counted) {
      cells.push_back(count_cell(line.counters.sum(entry.traits)));
    }
    append_cells(output, columns, cells);
  }
  return output;
}

std::string perf_tables(const Report& report, const TableStyle& style) {
  return fmt::format("{}\n{}\n{}", totals_tables(report), line_table(report),
                     offset_table(report, style));
}

}  // namespace hotline::text::c2c

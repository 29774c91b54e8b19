#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/hot_spots.h"
#include "base/printable.h"
#include "text/c2c/columns.h"
#include "text/c2c/findings_text.h"
#include "text/c2c/perf_tables.h"
#include "text/folded_name.h"

namespace hotline::text::c2c {
namespace {

using analysis::c2c::Coalesce;
using analysis::c2c::OffsetRow;
using sharing::Trait;

// "0-1,3"
std::string cpu_list(const std::set<i32>& cpus) {
  std::string text;
  for (const i32 cpu : cpus) {
    if (!cpus.contains(cpu - 1)) {
      text += fmt::format("{}{}", text.empty() ? "" : ",", cpu);
    } else if (!cpus.contains(cpu + 1)) {
      text += fmt::format("-{}", cpu);
    }
  }
  return text;
}

std::string share_of_node(double part, double whole) {
  return whole > 0 ? fmt::format("{:5.1f}%", 100 * part / whole) : "   n/a";
}

// Columns and cells are listed side by side, so that options cannot put them out of step.
class OffsetTable {
 public:
  OffsetTable(const analysis::c2c::Report& report, const TableStyle& style)
      : report_(report), style_(style), peer_(report.query.metric == analysis::c2c::Metric::peer) {}

  std::string text() {
    std::vector<std::vector<std::string>> rows;
    fill_row({}, {});
    std::vector<Column> columns = columns_;
    for (const analysis::c2c::Line& line : report_.lines) {
      for (const OffsetRow& row : line.offsets) {
        fill_row(line.counters, row);
        for (size_t index = 0; index + 1 < cells_.size(); ++index) {
          columns[index].width = std::max(columns[index].width, display_width(cells_[index]));
        }
        rows.push_back(std::move(cells_));
      }
    }
    std::string output = banner("Shared Cache Line Distribution Pareto") + heading_of(columns);
    auto cells = rows.begin();
    for (size_t index = 0; index < report_.lines.size(); ++index) {
      append_line_heading(output, columns, index);
      for (const OffsetRow& row : report_.lines[index].offsets) {
        append_cells(output, columns, *cells++);
        if (row.callers) append_callers(output, *row.callers, *report_.query.callers);
      }
      output += '\n';
    }
    return output;
  }

 private:
  std::array<Trait, 5> shared_out() const {
    return {peer_ ? Trait::remote_peer : Trait::remote_hitm,
            peer_ ? Trait::local_peer : Trait::local_hitm, Trait::store_l1_hit,
            Trait::store_l1_miss, Trait::store_without_level};
  }

  void append_line_heading(std::string& output, std::span<const Column> columns,
                           size_t index) const {
    const analysis::c2c::Line& line = report_.lines[index];
    std::vector cells{std::to_string(index)};
    for (const Trait trait : shared_out()) cells.push_back(count_cell(line.counters[trait]));
    cells.push_back(fmt::format("{:#x}", line.address.value));
    const std::string rule = fmt::format("  {:-<70}\n", "");
    output += rule;
    append_cells(output, columns, cells);
    output += rule;
  }

  void put(Column column, std::string cell) {
    columns_.push_back(column);
    cells_.push_back(std::move(cell));
  }

  bool groups_by(Coalesce key) const { return std::ranges::count(report_.query.coalesce, key) > 0; }

  void fill_row(const sharing::Counters& line, const OffsetRow& row) {
    columns_.clear();
    cells_.clear();
    const std::string_view snoops = peer_ ? "-Peer Snoop" : "-HITM";
    const std::array<Column, 5> shares{{{snoops, peer_ ? "Rmt" : "RmtHitm"},
                                        {snoops, peer_ ? "Lcl" : "LclHitm"},
                                        {"-Store Refs", "L1 Hit"},
                                        {"-Store Refs", "L1 Miss"},
                                        {"-Store Refs", "N/A"}}};
    put({"", "Num", 5}, "");
    for (size_t index = 0; index < shares.size(); ++index) {
      const Trait trait = shared_out()[index];
      put(shares[index], percent_cell(row.counters[trait], line[trait]));
    }
    put({"-Data address", "Offset", 18}, fmt::format("{:#x}", row.offset));
    put({"-Data address", "Node", 4}, memory_node_cell(row));
    put({"-Data address", "PA cnt", 6}, std::to_string(row.physical_addresses));
    if (groups_by(Coalesce::pid)) put({"", "Pid"}, std::to_string(row.thread.pid));
    if (groups_by(Coalesce::tid)) {
      put({"", "Tid", 7, true}, fmt::format("{:7}:{}", row.thread.tid, printable(row.thread.comm)));
    }
    if (groups_by(Coalesce::iaddr)) {
      put({"", "Code address", 18}, fmt::format("{:#x}", row.code_address.value));
    }
    put({"-cycles", peer_ ? "rmt peer" : "rmt hitm", 8}, fmt::format("{:.0f}", row.remote_latency));
    put({"-cycles", peer_ ? "lcl peer" : "lcl hitm", 8}, fmt::format("{:.0f}", row.local_latency));
    put({"-cycles", "load", 8}, fmt::format("{:.0f}", row.load_latency));
    put({"Total", "records"}, count_cell(row.counters.sum(all_levels)));
    size_t cpus = 0;
    for (const auto& [number, node] : row.nodes) cpus += node.cpus.size();
    put({"cpu", "cnt", 8}, std::to_string(cpus));
    put_code(row.site);
    put_nodes(row);
  }

  void put_code(const analysis::c2c::Site& site) {
    constexpr size_t longest_symbol = 26;
    const bool by_instruction = groups_by(Coalesce::iaddr);
    if (by_instruction) {
      const std::string name =
          style_.full_symbols ? printable(site.symbol) : folded_name(site.symbol, longest_symbol);
      put({"", "Symbol", 6, true},
          fmt::format("[{}] {}", analysis::mode_letter(site.code.mode), name));
    }
    if (by_instruction || groups_by(Coalesce::dso)) {
      put({"Shared", "Object", 6, true}, printable(site.object));
    }
    if (by_instruction && report_.query.source_lines) {
      put({"", "Source:Line", 11, true},
          printable(site.file.empty() ? fmt::format("{}[{:x}]", site.object, site.code.offset.value)
                                      : site.source_line()));
    }
  }

  void put_nodes(const OffsetRow& row) {
    const sharing::Traits metric = traits_of(*report_.query.metric);
    std::vector<std::string> nodes;
    for (const auto& [number, node] : row.nodes) {
      std::string& text = nodes.emplace_back(fmt::format("{:2}", number));
      if (style_.node_info == NodeInfo::cpus) text += fmt::format("{{{}}}", cpu_list(node.cpus));
      if (style_.node_info != NodeInfo::shares) continue;
      text += fmt::format("{{{:2} {} {}}}", node.cpus.size(),
                          share_of_node(node.counters.sum(metric), row.counters.sum(metric)),
                          share_of_node(node.counters[Trait::store], row.counters[Trait::store]));
    }
    const std::array<std::string_view, 3> labels{
        "Node", peer_ ? "Node{cpus %peers %stores}" : "Node{cpus %hitms %stores}",
        "Node{cpu list}"};
    put({"", labels[static_cast<size_t>(style_.node_info)], 4, true},
        fmt::format("{}", fmt::join(nodes, " ")));
  }

  const analysis::c2c::Report& report_;
  const TableStyle& style_;
  bool peer_;
  std::vector<Column> columns_;
  std::vector<std::string> cells_;
};

}  // namespace

std::string offset_table(const analysis::c2c::Report& report, const TableStyle& style) {
  return OffsetTable(report, style).text();
}

}  // namespace hotline::text::c2c

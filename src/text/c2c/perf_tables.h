#pragma once

// The tables of `perf c2c report --stdio`, with its labels, for reports from hardware samples.

#include <string>

#include "analysis/c2c/report.h"

namespace hotline::text::c2c {

// What the last column says of each node that ran an access.
enum class NodeInfo { numbers, shares, cpus };

struct TableStyle {
  NodeInfo node_info = NodeInfo::numbers;
  bool full_symbols = false;
};

// The trace's totals, the shared lines' totals, and the details of the run.
std::string totals_tables(const analysis::c2c::Report& report);

std::string line_table(const analysis::c2c::Report& report);

std::string offset_table(const analysis::c2c::Report& report, const TableStyle& style);

// All of them.
std::string perf_tables(const analysis::c2c::Report& report, const TableStyle& style);

}  // namespace hotline::text::c2c

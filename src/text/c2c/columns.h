#pragma once

#include <span>
#include <string>
#include <string_view>

#include "analysis/c2c/report.h"

namespace hotline::text::c2c {

// A column of one of perf's wide tables, whose heading has two lines.
struct Column {
  std::string_view above;  // A title that starts with a dash spans the columns that repeat it.
  std::string_view label;
  size_t width = 7;
  bool left = false;
};

// In its wide tables perf adds up the levels, and so misses a load that has none.
constexpr sharing::Traits load_levels{
    sharing::Trait::fill_buffer_hit, sharing::Trait::l1_hit,     sharing::Trait::l2_hit,
    sharing::Trait::llc_hit,         sharing::Trait::local_hitm, sharing::Trait::remote_hit,
    sharing::Trait::remote_hitm,     sharing::Trait::local_dram, sharing::Trait::remote_dram};
constexpr sharing::Traits all_levels =
    load_levels.with({sharing::Trait::store_l1_hit, sharing::Trait::store_l1_miss,
                      sharing::Trait::store_without_level});

std::string banner(std::string_view title);
std::string heading_of(std::span<const Column> columns);
// The cells are printable.
void append_cells(std::string& output, std::span<const Column> columns,
                  std::span<const std::string> cells);

std::string count_cell(double count);
std::string percent_cell(double part, double whole);
std::string memory_node_cell(const analysis::c2c::HardwareFigures& figures);

}  // namespace hotline::text::c2c

#include "sharing/block_edges.h"

#include <algorithm>

namespace hotline::sharing {
namespace {

constexpr u64 reach_of_a_block = 64 << 10;
constexpr std::ptrdiff_t least_visits_to_a_block = 8;

using VisitedLines = std::vector<LineId>;  // Sorted.

// Whether the thread is often on one side of the line, and hardly ever on the other.
bool ends_block(const LineId& line, const VisitedLines& visited) {
  const auto count_between = [&](u64 first, u64 last) {
    return std::ranges::upper_bound(visited, LineId{line.space, line.owner, last}) -
           std::ranges::lower_bound(visited, LineId{line.space, line.owner, first});
  };
  const u64 start = std::max(line.start, reach_of_a_block);
  const auto [few, many] = std::minmax({count_between(start - reach_of_a_block, start - 1),
                                        count_between(start + 1, start + reach_of_a_block)});
  return many >= least_visits_to_a_block * (1 + few);
}

}  // namespace

void mark_block_edges(std::span<Line> lines, std::span<const Visit> visits) {
  if (lines.empty()) return;
  FlatMap<std::pair<profile::Frame, u32>, VisitedLines> by_code_and_thread;
  for (const Visit& visit : visits) {
    const Access& access = visit.access;
    by_code_and_thread[{access.touch.code, access.touch.thread}].push_back(access.line);
  }
  for (auto& [key, visited] : by_code_and_thread) std::ranges::sort(visited);
  for (Line& line : lines) {
    double balance = 0;
    for (const Row& row : line.rows) {
      const bool ends = ends_block(line.id, by_code_and_thread[{row.touch.code, row.touch.thread}]);
      balance += ends ? row.weight : -row.weight;
    }
    line.is_block_edge = balance > 0;
  }
}

}  // namespace hotline::sharing

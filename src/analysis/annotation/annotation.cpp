#include "analysis/annotation/annotation.h"

#include <algorithm>
#include <utility>

namespace hotline::analysis {
namespace {

// Software events other than the clocks are raised by the instruction itself.
bool samples_skid(const records::Event& event, Architecture architecture) {
  constexpr unsigned no_skid_requested = 2;
  if (event.attr.type == PERF_TYPE_SOFTWARE) return event.is_clock();
  if (event.attr.type == PERF_TYPE_TRACEPOINT) return false;
  // perf's recordings from Arm claim whatever precision was asked for.
  return architecture == Architecture::arm64 || event.attr.precise_ip < no_skid_requested;
}

// The indexes into one of the columns' tables that have any cost: by self, and then by total.
std::vector<u32> rank_costs(const std::vector<EventCosts>& columns,
                            std::vector<CodeCost> EventCosts::* table, PercentType type) {
  std::vector<std::pair<double, double>> heats((columns.front().*table).size());
  std::vector<u32> order;
  for (u32 index = 0; index < heats.size(); ++index) {
    auto& [self, total] = heats[index];
    for (const EventCosts& column : columns) {
      self = std::max(self, column.percent((column.*table)[index].self, type));
      total = std::max(total, column.percent_of_total((column.*table)[index].total, type));
    }
    if (total > 0) order.push_back(index);
  }
  std::ranges::stable_sort(order, std::greater(), [&](u32 index) { return heats[index]; });
  return order;
}

double largest_share(const std::vector<EventCosts>& columns, InstructionIndex instruction,
                     PercentType type) {
  double heat = 0;
  for (const EventCosts& column : columns) {
    heat = std::max(heat, column.percent(column.instructions[instruction].self, type));
  }
  return heat;
}

}  // namespace

double Annotation::heat(InstructionIndex instruction, PercentType type) const {
  return largest_share(columns, instruction, type);
}

double Annotation::landed_heat(InstructionIndex instruction, PercentType type) const {
  return largest_share(landed, instruction, type);
}

std::vector<InstructionIndex> Annotation::by_heat(PercentType type) const {
  return rank_costs(columns, &EventCosts::instructions, type);
}

std::vector<u32> Annotation::lines_by_heat(PercentType type) const {
  return rank_costs(columns, &EventCosts::written_lines, type);
}

std::optional<InstructionIndex> Annotation::likely_cause(InstructionIndex instruction) const {
  constexpr double least_percent = 5;
  if (instruction == 0 || listing->is_only_source() || listing->follows_gap(instruction) ||
      listing->instructions[instruction].jumps_in > 0)
    return std::nullopt;
  const isa::Flow before = listing->instructions[instruction - 1].flow;
  if (before != isa::Flow::onward && before != isa::Flow::conditional_jump) return std::nullopt;
  const bool skidded = std::ranges::any_of(landed, [&](const EventCosts& column) {
    return samples_skid(event_of(column), run->architecture()) &&
           column.percent(column.instructions[instruction].self, {}) >= least_percent;
  });
  return skidded ? std::optional(instruction - 1) : std::nullopt;
}

}  // namespace hotline::analysis

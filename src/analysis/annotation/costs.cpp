#include "analysis/annotation/costs.h"

#include <algorithm>

namespace hotline::analysis {
namespace {

// How a stack passes through the function.
struct StackPassage {
  static constexpr InstructionIndex none = UINT32_MAX;

  InstructionIndex instruction = none;
  bool is_leaf = false;
};

// By StackId. Callers come before their callees, so one pass does it.
std::vector<StackPassage> passages_through(const profile::Snapshot& snapshot,
                                           const CodeListing& listing) {
  const binary::Module& module = (*snapshot.modules)[listing.function.module];
  std::vector<StackPassage> passages(snapshot.stacks.size());
  for (profile::StackId id = profile::empty_stack + 1; id < snapshot.stacks.size(); ++id) {
    const auto& [frame, caller] = snapshot.stacks[id];
    std::optional<InstructionIndex> here;
    if (frame.module == listing.function.module) {
      const std::optional<ElfAddress> address = module.address_of(frame.code_offset());
      if (address) here = listing.index_of(*address);
    }
    passages[id] =
        here ? StackPassage{*here, true} : StackPassage{passages[caller].instruction, false};
  }
  return passages;
}

double percentage(double part, double whole) { return whole > 0 ? 100 * part / whole : 0; }

}  // namespace

std::string_view PercentType::name() const {
  if (global) return hits ? "global hits" : "global period";
  return hits ? "local hits" : "local period";
}

std::string PercentType::option_name() const {
  std::string option(name());
  std::ranges::replace(option, ' ', '-');
  return option;
}

double EventCosts::percent(const profile::Weight& part, PercentType type) const {
  return percentage(type.measure(part), type.measure(type.global ? run : function.self));
}

double EventCosts::percent_of_total(const profile::Weight& part, PercentType type) const {
  return percentage(type.measure(part), type.measure(type.global ? run : function.total));
}

std::vector<EventCosts> count_instructions(const profile::Snapshot& snapshot,
                                           const CodeListing& listing,
                                           const std::vector<records::EventIndex>& events,
                                           const Filter& filter) {
  std::vector<EventCosts> columns;
  columns.reserve(events.size());
  for (const records::EventIndex event : events) {
    columns.push_back(
        {.event = event, .instructions = std::vector<CodeCost>(listing.instructions.size())});
  }
  const std::vector<StackPassage> passages = passages_through(snapshot, listing);
  FilterCache wanted(*snapshot.modules, filter);
  for (const profile::Count& count : snapshot.counts) {
    const auto column = std::ranges::find(columns, count.metric, &EventCosts::event);
    if (column == columns.end() || !wanted.in_scope(snapshot, count)) continue;
    column->run += count.weight;
    const StackPassage passage = passages[count.stack];
    if (passage.instruction == StackPassage::none) continue;
    const CodeCost cost{passage.is_leaf ? count.weight : profile::Weight{}, count.weight};
    column->instructions[passage.instruction] += cost;
    column->function += cost;
  }
  return columns;
}

void charge_source(EventCosts& costs, const SourceMap& source) {
  costs.places.resize(source.places.size());
  costs.written_lines.resize(source.written_lines.size());
  for (size_t index = 0; index < source.origins.size(); ++index) {
    costs.places[source.origins[index].innermost] += costs.instructions[index];
    costs.written_lines[source.origins[index].written_line] += costs.instructions[index];
  }
  for (size_t index = source.places.size(); index-- > 0;) {
    const PlaceIndex parent = source.places[index].scope.parent;
    if (parent != no_place) costs.places[parent].total += costs.places[index].total;
  }
}

}  // namespace hotline::analysis

#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "analysis/annotation/block_timing.h"
#include "analysis/annotation/costs.h"
#include "analysis/annotation/listing.h"
#include "analysis/annotation/source_map.h"

namespace hotline::analysis {

// A function with its costs at one moment: the one model behind the screen, the text listings and
// JSON. Nothing in it changes, so any thread may read it.
struct Annotation {
  std::shared_ptr<const records::RunDescription> run;
  std::shared_ptr<const binary::ModuleTable> modules;  // Owns the symbols and names referred to.
  std::shared_ptr<const CodeListing> listing;
  std::shared_ptr<const SourceMap> source;  // Null unless it has been loaded.
  // One event, or each of a group. Timer samples count at their causes if `is_charged`.
  std::vector<EventCosts> columns;
  std::vector<EventCosts> landed;  // The same as perf has them, for instructions alone.
  bool is_charged = false;
  std::optional<BlockTiming> timing;

  bool has_lines() const { return source && !source->origins.empty(); }
  const records::Event& event_of(const EventCosts& column) const {
    return run->events[column.event];
  }

  // The instruction's largest share in any column.
  double heat(InstructionIndex instruction, PercentType type) const;
  double landed_heat(InstructionIndex instruction, PercentType type) const;

  // The sampled instructions, hottest first, and then the calls whose callees alone were sampled.
  std::vector<InstructionIndex> by_heat(PercentType type) const;

  // Entries of `source->written_lines` that were sampled, hottest first.
  std::vector<u32> lines_by_heat(PercentType type) const;

  // An imprecise event interrupts after the costly instruction has finished. So for a hot one that
  // only its predecessor leads to, this is that predecessor.
  std::optional<InstructionIndex> likely_cause(InstructionIndex instruction) const;
};

}  // namespace hotline::analysis

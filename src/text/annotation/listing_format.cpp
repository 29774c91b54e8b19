#include "text/annotation/listing_format.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/printable.h"
#include "base/string_tools.h"
#include "text/folded_name.h"
#include "text/hot_spot_cells.h"

namespace hotline::text {

using analysis::InstructionIndex;
using analysis::ListedInstruction;

std::vector<ListingRow> listing_rows(const analysis::Annotation& annotation, bool with_source) {
  const bool interleaved = with_source && annotation.has_lines();
  std::vector<ListingRow> rows;
  std::optional<u32> shown_line;
  for (InstructionIndex index = 0; index < annotation.listing->instructions.size(); ++index) {
    if (interleaved && annotation.source->origins[index].written_line != shown_line) {
      shown_line = annotation.source->origins[index].written_line;
      rows.push_back({index, true});
    }
    rows.push_back({index, false});
  }
  return rows;
}

std::string_view name_of(CostUnit unit) {
  if (unit == CostUnit::percent) return "Percent";
  return unit == CostUnit::period ? "Period" : "Samples";
}

int width_of(CostUnit unit) { return unit == CostUnit::period ? 12 : 7; }

std::string cost_cell(CostUnit unit, const profile::Weight& weight, double percent) {
  if (unit == CostUnit::percent) return fmt::format("{:6.2f} ", percent);
  return fmt::format("{:{}.0f} ", unit == CostUnit::period ? weight.period : weight.samples,
                     width_of(unit) - 1);
}

std::string event_description(const analysis::Annotation& annotation) {
  std::vector<records::EventIndex> events;
  events.reserve(annotation.columns.size());
  for (const analysis::EventCosts& column : annotation.columns) events.push_back(column.event);
  return printable(events_title(*annotation.run, events));
}

std::string timing_summary(const analysis::Annotation& annotation) {
  if (!annotation.timing) return {};
  return fmt::format("(Average IPC: {:.2f}, IPC Coverage: {:.1f}%)", annotation.timing->average_ipc,
                     annotation.timing->coverage);
}

ListingFormat::ListingFormat(const analysis::Annotation& annotation, const ListingStyle& style)
    : annotation_(annotation),
      listing_(*annotation.listing),
      style_(style),
      label_digits_(fmt::formatted_size("{:x}", position_of(listing_.instructions.back().end()))) {}

u64 ListingFormat::position_of(ElfAddress address) const {
  return style_.full_addresses || style_.raw ? address.value : address - listing_.start();
}

std::string ListingFormat::charged_heading() const {
  if (!annotation_.is_charged) return {};
  return fmt::format("{:{}} ", name_of(style_.unit),
                     annotation_.columns.size() * width_of(style_.unit));
}

std::string ListingFormat::heading(std::string_view title) const {
  std::string heading = fmt::format("{:{}}", title.empty() ? name_of(style_.unit) : title,
                                    annotation_.columns.size() * width_of(style_.unit));
  if (annotation_.timing) {
    heading += fmt::format("{:>5} {:>{}} ", "IPC", style_.cycle_range ? "Cycle(min/max)" : "Cycle",
                           style_.cycle_range ? 18 : 5);
  }
  return heading;
}

std::string ListingFormat::costs(InstructionIndex index, bool with_zeros) const {
  return cells_of(annotation_.landed, index, with_zeros);
}

std::string ListingFormat::charged_costs(InstructionIndex index) const {
  return annotation_.is_charged ? cells_of(annotation_.columns, index, false) + " " : "";
}

std::string ListingFormat::cells_of(const std::vector<analysis::EventCosts>& columns,
                                    InstructionIndex index, bool with_zeros) const {
  std::string cells;
  const bool sampled = std::ranges::any_of(columns, [&](const auto& column) {
    const profile::Weight& weight = column.instructions[index].self;
    return weight.samples >= 0.5 ||
           column.percent(weight, style_.percent_type) >= least_shown_percent;
  });
  if (!sampled && !with_zeros) {
    return cells.append(columns.size() * width_of(style_.unit), ' ');
  }
  for (const analysis::EventCosts& column : columns) {
    const profile::Weight& weight = column.instructions[index].self;
    cells += cost_cell(style_.unit, weight, column.percent(weight, style_.percent_type));
  }
  return cells;
}

std::string ListingFormat::timing(InstructionIndex index) const {
  if (!annotation_.timing) return {};
  const analysis::InstructionTiming& timing = annotation_.timing->instructions[index];
  std::string cycles = timing.mean_cycles == 0 ? "" : std::to_string(timing.mean_cycles);
  if (style_.cycle_range && !cycles.empty()) {
    cycles += fmt::format("({}/{})", timing.least_cycles, timing.most_cycles);
  }
  return fmt::format("{:>5} {:>{}} ", timing.ipc == 0 ? "" : fmt::format("{:.2f}", timing.ipc),
                     cycles, style_.cycle_range ? 18 : 5);
}

std::string ListingFormat::jumps(InstructionIndex index) const {
  if (!style_.jump_counts) return {};
  const u32 jumps_in = listing_.instructions[index].jumps_in;
  return fmt::format("{:>{}} ", jumps_in == 0 ? "" : std::to_string(jumps_in),
                     fmt::formatted_size("{}", listing_.most_jumps_in));
}

std::string ListingFormat::label(InstructionIndex index) const {
  const ListedInstruction& instruction = listing_.instructions[index];
  const bool labelled =
      instruction.jumps_in > 0 || listing_.follows_gap(index) || style_.raw ||
      style_.offsets == OffsetLevel::all ||
      (style_.offsets == OffsetLevel::calls_too && instruction.flow == isa::Flow::call);
  if (!labelled) return std::string(label_digits_ + 2, ' ');
  return fmt::format("{:{}x}: ", position_of(instruction.address), label_digits_);
}

std::string_view ListingFormat::arrow(InstructionIndex index) const {
  const ListedInstruction& instruction = listing_.instructions[index];
  if (instruction.local_target) return *instruction.local_target > index ? "↓ " : "↑ ";
  if (instruction.flow == isa::Flow::onward) return "  ";
  return instruction.flow == isa::Flow::ret ? "← " : "→ ";
}

std::string ListingFormat::target_text(const ListedInstruction& instruction) const {
  const ElfAddress target = *instruction.target;
  if (instruction.local_target) {
    if (!style_.raw) return fmt::format("{:x}", position_of(target));
    return fmt::format("{:#x} <{}+{:#x}>", target.value, listing_.name, target - listing_.start());
  }
  if (instruction.target_name.empty()) return fmt::format("{:#x}", target.value);
  if (!style_.raw) {
    return folded_name(readable_name(instruction.target_name, listing_.object_name),
                       style_.longest_name);
  }
  return fmt::format("{:#x} <{}>", target.value, instruction.target_name);
}

std::string ListingFormat::text(InstructionIndex index) const {
  const ListedInstruction& instruction = listing_.instructions[index];
  std::string text;
  if (style_.bytes) {
    const bool variable = listing_.architecture == Architecture::x86_64 ||
                          listing_.architecture == Architecture::x86_32;
    const std::string bytes = fmt::format("{:02x}", fmt::join(listing_.bytes_of(instruction), " "));
    text = fmt::format("{:{}} ", bytes, variable ? 23 : 12);
  }
  std::string operands = instruction.operands;
  if (instruction.target) operands += (operands.empty() ? "" : ", ") + target_text(instruction);
  text += operands.empty() ? instruction.mnemonic
                           : fmt::format("{:6} {}", instruction.mnemonic, operands);

  if (instruction.data && style_.raw) {
    text += fmt::format("  # {:#x}", instruction.data->value);
    if (!instruction.data_name.empty()) text += " <" + instruction.data_name + ">";
  } else if (!instruction.data_name.empty()) {
    text += "  # " + instruction.data_name;
  }
  return printable(text);
}

std::string ListingFormat::source(InstructionIndex index) const {
  const analysis::SourceMap& source = *annotation_.source;
  const analysis::SourceLine line = source.written_lines[source.origins[index].written_line];
  const std::string text = line.text();
  if (trim(text).empty()) return printable(line.location(style_.full_paths));
  if (style_.full_paths) return fmt::format("{}  {}", printable(line.location(true)), text);
  return style_.line_numbers ? fmt::format("{:<5} {}", line.number, text) : text;
}

}  // namespace hotline::text

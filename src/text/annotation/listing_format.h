#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/annotation/annotation.h"
#include "text/annotation/listing_style.h"

namespace hotline::text {

// What rounds to nothing has mostly faded away, and is left blank.
constexpr double least_shown_percent = 0.005;

struct ListingRow {
  analysis::InstructionIndex instruction = 0;
  bool is_source = false;  // The row holds the line that the instruction was compiled from.
};

// Every instruction, and with source, each written line above the instructions that come from it.
std::vector<ListingRow> listing_rows(const analysis::Annotation& annotation, bool with_source);

// "Percent", "Period" or "Samples".
std::string_view name_of(CostUnit unit);
int width_of(CostUnit unit);
// In width_of(unit) columns, the last of which is blank.
std::string cost_cell(CostUnit unit, const profile::Weight& weight, double percent);

// "cycles", or for a group, "anon group { cycles, instructions }". Printable.
std::string event_description(const analysis::Annotation& annotation);

// The average IPC and its coverage. Empty without branch records.
std::string timing_summary(const analysis::Annotation& annotation);

// The cells of a listing, which the screen and the text listings each put together in their own
// way. All are printable, and those of a column have one width.
//
//    75.20  0.35    31   2  42: ↑ jne    20
//   └costs┘└──timing──┘ └jumps, label, arrow and text
class ListingFormat {
 public:
  // Both must outlive it.
  ListingFormat(const analysis::Annotation& annotation, const ListingStyle& style);

  // Over the costs and the timing, and as wide as they are. By default it names the unit.
  std::string heading(std::string_view title = {}) const;
  std::string charged_heading() const;

  // As they landed. Blank for an instruction that has no samples, unless `with_zeros`.
  std::string costs(analysis::InstructionIndex index, bool with_zeros = false) const;
  // Empty, like its heading, unless samples were charged to their causes.
  std::string charged_costs(analysis::InstructionIndex index) const;
  std::string timing(analysis::InstructionIndex index) const;
  std::string jumps(analysis::InstructionIndex index) const;
  std::string label(analysis::InstructionIndex index) const;
  std::string_view arrow(analysis::InstructionIndex index) const;
  std::string text(analysis::InstructionIndex index) const;

  std::string source(analysis::InstructionIndex index) const;

 private:
  std::string cells_of(const std::vector<analysis::EventCosts>& columns,
                       analysis::InstructionIndex index, bool with_zeros) const;
  u64 position_of(ElfAddress address) const;
  std::string target_text(const analysis::ListedInstruction& instruction) const;

  const analysis::Annotation& annotation_;
  const analysis::CodeListing& listing_;
  const ListingStyle& style_;
  size_t label_digits_;
};

}  // namespace hotline::text

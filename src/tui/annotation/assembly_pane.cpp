#include "tui/annotation/assembly_pane.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "text/styled_text.h"

namespace hotline::tui {

using analysis::InstructionIndex;

void AssemblyPane::show(std::shared_ptr<const analysis::Annotation> annotation, bool interleaved) {
  interleaved = interleaved && annotation->has_lines();
  const bool same_function = annotation_ &&
                             annotation_->listing->function == annotation->listing->function &&
                             annotation_->listing->hosts == annotation->listing->hosts;
  annotation_ = std::move(annotation);
  if (std::exchange(interleaved_, interleaved) == interleaved && same_function) return;

  const InstructionIndex kept = same_function ? selected() : 0;
  rows_ = text::listing_rows(*annotation_, interleaved);
  // follow() measures from the old row, which a shorter list may no longer have.
  cursor_.resize(std::max(cursor_.size(), rows_.size()));
  cursor_.follow(row_of(kept));
  cursor_.resize(rows_.size());
}

size_t AssemblyPane::row_of(InstructionIndex instruction) const {
  return std::ranges::upper_bound(rows_, instruction, {}, &text::ListingRow::instruction) -
         rows_.begin() - 1;
}

std::vector<size_t> AssemblyPane::rows_by_heat() const {
  std::vector<size_t> rows;
  for (const InstructionIndex index : annotation_->by_heat(session_.style.percent_type)) {
    rows.push_back(row_of(index));
  }
  return rows;
}

std::string AssemblyPane::text_of_row(size_t row) const {
  const text::ListingFormat format(*annotation_, session_.style);
  const auto [index, is_source] = rows_[row];
  return is_source ? format.source(index) : format.label(index) + format.text(index);
}

void AssemblyPane::draw(const Canvas& canvas, bool focused,
                        std::optional<analysis::PlaceIndex> marked) {
  text::ListingStyle fitted = session_.style;
  fitted.longest_name = canvas.width() / 2;
  const text::ListingFormat format(*annotation_, fitted);
  const int rule = canvas.put(
      0, 0, format.charged_heading() + format.heading(annotation_->is_charged ? "Landed" : ""),
      style::strong);
  const int labels_width = width_of(format.jumps(0) + format.label(0));
  canvas.part(rule, 0, 1, canvas.height()).fill("│", style::faint);
  canvas.put(rule + 1 + labels_width, 0, text::timing_summary(*annotation_), style::strong);

  const Canvas body = canvas.below(1);
  const ListCursor::Window window = cursor_.window(body);
  for (size_t row = window.first; row < window.end; ++row) {
    const Canvas line = body.row(static_cast<int>(row - window.first));
    const Canvas code = line.part(rule + 1, 0, line.width() - rule - 1, 1);
    const auto [index, is_source] = rows_[row];
    const Style heat = is_source
                           ? style::normal
                           : style::heat(annotation_->heat(index, session_.style.percent_type));
    if (is_source) {
      draw_source_row(code.part(labels_width, 0, code.width() - labels_width, 1), format, index);
    } else {
      line.put(line.put(0, 0, format.charged_costs(index), heat), 0,
               format.costs(index) + format.timing(index),
               annotation_->is_charged ? style::faint : heat);
      if (shows_hint(index)) line.put(rule - 1, 0, "▴", heat);
      if (marked && annotation_->source->is_under(index, *marked)) {
        line.put(rule, 0, "█", style::accent);
      }
      draw_instruction(code, format, index, heat);
    }
    if (row == cursor_.index()) draw_cursor(line, heat, focused);
  }
  if (session_.jump_arrows) {
    draw_jump_arrow(body.part(rule + labels_width, 0, 3, body.height()), window);
  }
}

void AssemblyPane::draw_instruction(const Canvas& code, const text::ListingFormat& format,
                                    InstructionIndex index, Style heat) const {
  const analysis::CodeListing& listing = *annotation_->listing;
  const bool busiest = listing.instructions[index].jumps_in == listing.most_jumps_in;
  const Style stressed{.foreground = Colour::yellow, .bold = true, .reverse = true};
  int x = code.put(0, 0, format.jumps(index), busiest && listing.local_jumps > 0 ? stressed : heat);
  x = code.put(x, 0, format.label(index), heat);
  x = code.put(x, 0, format.arrow(index), heat);
  const int remark_column = x + 32;
  x = code.put(x, 0, format.text(index), heat);
  code.put(std::max(x + 2, remark_column), 0, remark_on(index), style::faint);
}

bool AssemblyPane::shows_hint(InstructionIndex index) const {
  return !annotation_->is_charged && annotation_->likely_cause(index);
}

std::string AssemblyPane::remark_on(InstructionIndex index) const {
  const analysis::EventCosts& costs = annotation_->columns.front();
  const analysis::PercentType type = session_.style.percent_type;
  const analysis::CodeCost& cost = costs.instructions[index];
  // Any instruction has a few callees, in the interrupts that happened to land on it.
  const double in_callees =
      costs.percent_of_total(cost.total, type) - costs.percent_of_total(cost.self, type);
  const bool leaves = annotation_->listing->instructions[index].flow != isa::Flow::onward;
  if (in_callees >= (leaves ? text::least_shown_percent : text::hot_percent)) {
    return fmt::format("with callees: {:.2f}% of total", costs.percent_of_total(cost.total, type));
  }
  const bool is_last = index + 1 == costs.instructions.size();
  return !is_last && shows_hint(index + 1) ? "◂ likely cause" : "";
}

void AssemblyPane::draw_source_row(const Canvas& code, const text::ListingFormat& format,
                                   InstructionIndex index) const {
  code.put(0, 0, format.source(index), style::accent);
  const analysis::EventCosts& costs = annotation_->columns.front();
  const u32 line = annotation_->source->origins[index].written_line;
  const double percent = costs.percent(costs.written_lines[line].self, session_.style.percent_type);
  if (percent < text::least_shown_percent) return;
  code.put_right(code.width(), 0, fmt::format("  line:{:6.2f}% ", percent), style::heat(percent));
}

void AssemblyPane::draw_jump_arrow(const Canvas& gutter, ListCursor::Window window) const {
  const std::optional<InstructionIndex> target =
      annotation_->listing->instructions[selected()].local_target;
  if (!target || is_on_source_row()) return;
  const size_t from = cursor_.index();
  const size_t to = row_of(*target);
  const size_t top = std::min(from, to);
  const size_t bottom = std::max(from, to);
  for (size_t row = std::max(top, window.first); row <= bottom && row < window.end; ++row) {
    const int y = static_cast<int>(row - window.first);
    const std::string_view corner = row == top ? "┌" : "└";
    gutter.put(0, y, row == top || row == bottom ? corner : "│",
               row == from ? style::selected : style::strong);
    if (row == to && row != from) gutter.put(1, y, "─→", style::strong);
  }
}

}  // namespace hotline::tui

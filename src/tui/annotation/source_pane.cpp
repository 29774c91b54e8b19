#include "tui/annotation/source_pane.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/file.h"
#include "text/annotation/source_text.h"
#include "text/folded_name.h"

namespace hotline::tui {

using analysis::SourcePageRow;

void SourcePane::show(std::shared_ptr<const analysis::Annotation> annotation) {
  if (annotation_ && annotation_->source != annotation->source) {
    scope_.reset();
    rows_.clear();
    cursor_.resize(0);
  }
  annotation_ = std::move(annotation);
}

void SourcePane::open(analysis::InlineScope scope) {
  if (scope_ == scope) return;
  scope_ = scope;
  rows_ = analysis::source_page(*annotation_, scope);
  cursor_ = {};
  cursor_.resize(rows_.size());
  window_ = {};
}

void SourcePane::go_to(analysis::PlaceIndex place) {
  open(annotation_->source->places[place].scope);
  const size_t row = std::ranges::find(rows_, place, &SourcePageRow::place) - rows_.begin();
  if (row >= window_.first && row < window_.end) {
    cursor_.select(row);
  } else {
    cursor_.centre(row);
  }
}

std::optional<analysis::PlaceIndex> SourcePane::selected() const {
  return rows_.empty() ? std::nullopt : rows_[cursor_.index()].place;
}

double SourcePane::heat_of(const SourcePageRow& row) const {
  return row.place ? text::source_heat(*annotation_, *row.place, session_.style) : 0;
}

std::vector<size_t> SourcePane::rows_by_heat() const {
  std::vector<size_t> rows;
  for (size_t row = 0; row < rows_.size(); ++row) {
    if (heat_of(rows_[row]) > 0) rows.push_back(row);
  }
  std::ranges::stable_sort(rows, std::greater(),
                           [this](size_t row) { return heat_of(rows_[row]); });
  return rows;
}

std::string SourcePane::text_of_row(size_t row) const {
  const analysis::SourceLine& line = rows_[row].line;
  const bool readable = line.file != nullptr && line.number <= line.file->line_count();
  return readable ? line.text() : line.location(session_.style.full_paths);
}

std::string SourcePane::title(int width) const {
  std::string title = text::folded_name(scope_->function, width / 2);
  if (const analysis::SourceFile* file = rows_.front().line.file) {
    title +=
        fmt::format("  {}", session_.style.full_paths ? file->path() : base_name(file->path()));
  }
  if (scope_->parent != analysis::no_place) {
    title += ", inlined at " + annotation_->source->places[scope_->parent].line.location(false);
  }
  return title;
}

void SourcePane::draw(const Canvas& canvas, bool focused) {
  const int rule =
      canvas.put(0, 0, text::source_costs_heading(*annotation_, session_.style), style::strong);
  canvas.part(rule, 0, 1, canvas.height()).fill("│", style::faint);
  canvas.put(rule + 2, 0, title(canvas.width()), style::strong);

  const Canvas body = canvas.below(1);
  window_ = cursor_.window(body);
  for (size_t row = window_.first; row < window_.end; ++row) {
    draw_row(body.row(static_cast<int>(row - window_.first)), row, rule, focused);
  }
}

void SourcePane::draw_row(const Canvas& line, size_t index, int rule, bool focused) const {
  const SourcePageRow& row = rows_[index];
  const Style heat = style::heat(heat_of(row));
  if (row.place) line.put(0, 0, text::source_costs(*annotation_, *row.place, session_.style), heat);
  int x =
      line.put(rule + 1, 0, fmt::format("{:5} ", row.line.number), row.place ? heat : style::faint);
  x = line.put(x, 0, row.leads_on ? "▸ " : "  ", heat);
  line.put(x, 0, text_of_row(index), heat);
  if (row.starts_passage && index > 0 && row.line.file != nullptr) {
    line.put(rule, 0, "├", style::accent);
    line.put_right(line.width(), 0, fmt::format(" ─ {} ", row.line.location(false)), style::accent);
  }
  if (index == cursor_.index()) draw_cursor(line, heat, focused);
}

}  // namespace hotline::tui

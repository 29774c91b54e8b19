#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "text/table.h"
#include "tui/browser/outline.h"
#include "tui/style.h"

namespace hotline::tui {

// The room that each column's cells have asked for. It only grows, so that columns stay put while
// rows come and go.
using ColumnNeeds = std::map<analysis::Field, int>;

// Turns the lines of an outline into styled text of a given width.
class ListPainter {
 public:
  static constexpr int unlimited_width = 1 << 28;

  // `chosen` are the columns that the browser started with.
  ListPainter(const Outline& outline, const analysis::Fields& chosen, bool verbose);

  // Lays the columns out for `lines`. Call it before painting.
  void fit(std::span<const OutlineLine> lines, int width, ColumnNeeds& needs);

  Line headings() const;
  Line paint(const OutlineLine& line) const;

 private:
  struct Column {
    analysis::Field field;
    int width = 0;  // For a measure, of each event's value.
  };

  int need_of(analysis::Field field, std::span<const OutlineLine> lines) const;
  int total_width() const;
  void squeeze();
  text::Table table() const;
  bool has_bar_before(const Column& column) const;
  Line measure_cell(const analysis::HotSpot& row, analysis::Field measure, size_t event) const;
  Line key_cell(const analysis::HotSpot& row, analysis::Field key, int width) const;
  Line paint_call(const OutlineLine& line) const;
  Line margin(const OutlineLine& line) const;

  const analysis::HotSpots& spots_;
  bool verbose_;
  std::vector<Column> columns_;
  int width_ = 0;
  int bar_width_ = 0;
};

// The whole outline as plain text, with nothing cut short.
std::string outline_text(const Outline& outline, const analysis::Fields& chosen, bool verbose);

}  // namespace hotline::tui

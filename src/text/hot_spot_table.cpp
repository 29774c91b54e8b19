// Scripts parse this table, so its spacing is perf's, oddities included: with a separator, each
// number follows one space, and the padding goes to the right of the cell.

#include "text/hot_spot_table.h"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/parallel.h"
#include "base/printable.h"
#include "text/call_tree_text.h"
#include "text/folded_name.h"
#include "text/hot_spot_cells.h"
#include "text/styled_text.h"
#include "text/table.h"

namespace hotline::text {
namespace {

using analysis::Field;
using analysis::HotSpot;

constexpr size_t level_indent = 3;

bool is_share(Field field) { return field == Field::overhead || field == Field::children; }

bool is_numbered(Field field) { return is_key(field) && key_of(field).has_id_and_name; }

// The colons of "4711:worker" and of "Pid:Command" stand above each other.
std::string with_aligned_colon(std::string_view text) {
  constexpr size_t digits = 7;
  return std::string(digits - std::min(digits, text.find(':')), ' ') + std::string(text);
}

class HotSpotTable {
 public:
  HotSpotTable(const analysis::HotSpots& spots, const TableStyle& style)
      : spots_(spots), query_(spots.query), style_(style) {
    for (const Field field : style.columns) {
      const size_t position = columns_.size();
      const size_t chosen = position < style.widths.size() ? style.widths[position] : 0;
      columns_.push_back({field, chosen > 0 ? chosen : natural_width(field)});
    }
    if (style.screen_width && style.widths.empty() && !separated()) fit(*style.screen_width);
  }

  std::string totals() const {
    profile::Weight sum;
    for (const profile::Weight& whole : spots_.whole) sum += whole;
    // Where there is no unit, perf leaves a blank for it.
    const std::string samples = abbreviated_count(sum.samples) + (sum.samples > 1000 ? "" : " ");
    return fmt::format("# Samples: {} of event{} '{}'\n# Event count (approx.): {:.0f}\n#\n",
                       samples, query_.metrics.size() > 1 ? "s" : "",
                       printable(metrics_title(*spots_.snapshot, query_.metrics)), sum.period);
  }

  std::string headings() const {
    std::vector<std::string> titles;
    std::vector<std::string_view> levels;
    for (const Column& column : columns_) {
      if (query_.hierarchy && is_key(column.field)) {
        levels.push_back(heading_of(column.field));
      } else {
        titles.push_back(heading(column));
      }
    }
    if (!levels.empty()) {
      if (!separated() && !titles.empty()) titles.front().insert(0, hierarchy_width(), ' ');
      titles.push_back(fmt::to_string(fmt::join(levels, " / ")));
    }
    std::string text = fmt::format("# {}\n", fmt::join(titles, gap()));
    if (separated()) return text;
    for (std::string& title : titles) title.assign(title.size(), '.');
    return text + fmt::format("# {}\n#\n", fmt::join(titles, gap()));
  }

  std::string row_text(size_t index) const {
    const HotSpot& row = spots_.rows[index];
    std::vector<std::string> cells;
    for (const Column& column : columns_) {
      if (!is_key(column.field)) {
        cells.push_back(measure_cell(row, column));
      } else if (!query_.hierarchy || column.field == query_.keys[row.keys - 1]) {
        const bool spaced = query_.hierarchy && !separated();
        cells.push_back(std::string(spaced ? hierarchy_width() : 0, ' ') + key_cell(row, column));
      }
    }
    const size_t indent = query_.hierarchy ? level_indent * (row.keys - 1) : 0;
    std::string text =
        fmt::format("{:{}}{}\n", "", indent + (separated() ? 0 : 2), fmt::join(cells, gap()));
    if (row.graph_row && query_.calls->layout != analysis::CallGraphStyle::Layout::none) {
      append_call_tree(text, spots_.call_tree(row), *query_.calls, spots_.whole.front().period,
                       !query_.keys.empty() && names_function(query_.keys.front()), screen_width_);
    }
    if (row.keys < query_.keys.size() && !spots_.has_rows_under(index)) {
      text += fmt::format("{:{}}no entry >= {:.2f}%\n", "", indent + level_indent + 4,
                          query_.least_percent);
    }
    return text;
  }

 private:
  struct Column {
    Field field;
    size_t width;  // For a measure, of each event's value.
  };

  bool separated() const { return !style_.separator.empty(); }
  std::string_view gap() const { return separated() ? std::string_view(style_.separator) : "  "; }
  size_t hierarchy_width() const { return level_indent * (query_.keys.size() - 1); }

  std::string title_of(Field field) const {
    const std::string_view title = column_heading(query_, field);
    return is_numbered(field) ? with_aligned_colon(title) : std::string(title);
  }

  std::string text_of(const HotSpot& row, Field key) const {
    const std::string text = printable(cell_text(row, key, style_.verbose));
    return is_numbered(key) ? with_aligned_colon(text) : text;
  }

  size_t natural_width(Field field) const {
    if (!is_key(field)) return is_share(field) ? 8 : 12;
    size_t width = title_of(field).size();
    for (const HotSpot& row : spots_.rows) {
      width = std::max(width, display_width(text_of(row, field)));
    }
    return width;
  }

  // The widest key gives way first, but a function's name is worth more than twice the others.
  void fit(size_t screen_width) {
    constexpr size_t narrowest = 8;
    screen_width_ = screen_width;
    size_t measures = query_.hierarchy ? 2 * hierarchy_width() + 2 : 0;
    for (Column& column : columns_) {
      column.width = std::min(column.width, screen_width);
      if (!is_key(column.field)) measures += column.width * query_.metrics.size() + gap().size();
    }
    const auto spare = [](const Column& column) -> size_t {
      if (!is_key(column.field) || column.width <= narrowest) return 0;
      return column.width * (names_function(column.field) ? 2 : 5);
    };
    const auto row_width = [&] {
      size_t keys = 0;
      for (const Column& column : columns_) {
        const size_t width = is_key(column.field) ? column.width + gap().size() : 0;
        keys = query_.hierarchy ? std::max(keys, width) : keys + width;
      }
      return measures + keys;
    };
    while (row_width() > screen_width) {
      const auto widest = std::ranges::max_element(columns_, {}, spare);
      if (spare(*widest) == 0) break;
      --widest->width;
    }
  }

  std::string fitted_text(const HotSpot& row, const Column& column) const {
    const std::string text = text_of(row, column.field);
    if (!screen_width_ || !names_function(column.field) || display_width(text) <= column.width) {
      return std::string(clip_to_width(text, column.width));
    }
    const std::string name = label_of(key_of(column.field), row.source());
    const std::string lead = text.substr(0, text.size() - printable(name).size());
    return lead + folded_name(name, column.width - std::min(column.width, lead.size()));
  }

  std::string heading(const Column& column) const {
    if (is_key(column.field)) {
      return fmt::format("{0:<{1}.{1}}", title_of(column.field), column.width);
    }
    return fmt::format("{:>{}}", title_of(column.field), column.width * query_.metrics.size());
  }

  std::string measure_cell(const HotSpot& row, const Column& column) const {
    std::string cell;
    for (size_t event = 0; event < query_.metrics.size(); ++event) {
      const std::string value = measure_text(spots_, row, column.field, event);
      cell += fmt::format(" {:>{}}", value, separated() ? 0 : column.width - 1);
    }
    cell = padded(std::move(cell), column.width * query_.metrics.size());
    if (!style_.colour || !is_share(column.field)) return cell;
    const analysis::Cost& cost = row.costs.front();
    return coloured_by_heat(
        cell, spots_.percent(column.field == Field::children ? cost.children : cost.self));
  }

  std::string key_cell(const HotSpot& row, const Column& column) const {
    std::string cell = fitted_text(row, column);
    // Padding every row to the longest C++ name would multiply the size of the report.
    const bool ragged = key_of(column.field).is_ragged;
    if (!ragged || (!query_.hierarchy && &column != &columns_.back())) {
      cell = padded(std::move(cell), column.width);
    }
    const std::string& separator = style_.separator;
    for (size_t at = 0; separated() && (at = cell.find(separator, at)) != std::string::npos; ++at) {
      cell.replace(at, separator.size(), ".");
    }
    return cell;
  }

  const analysis::HotSpots& spots_;
  const analysis::HotSpotQuery& query_;
  const TableStyle& style_;
  std::vector<Column> columns_;
  std::optional<size_t> screen_width_;  // If the table was fitted to it.
};

}  // namespace

void write_hot_spot_table(const analysis::HotSpots& spots, const TableStyle& style,
                          const std::function<void(std::string_view)>& write) {
  const HotSpotTable table(spots, style);
  if (style.headings) write(table.totals() + table.headings());
  constexpr size_t rows_at_once = 2048;
  for (size_t first = 0; first < spots.rows.size(); first += rows_at_once) {
    std::vector<std::string> texts(std::min(rows_at_once, spots.rows.size() - first));
    parallel_for(texts.size(), [&](size_t index, size_t /*worker*/) {
      texts[index] = table.row_text(first + index);
    });
    write(fmt::to_string(fmt::join(texts, "")));
  }
}

}  // namespace hotline::text

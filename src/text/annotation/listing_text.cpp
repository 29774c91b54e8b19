#include "text/annotation/listing_text.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/printable.h"
#include "text/annotation/listing_format.h"
#include "text/annotation/source_text.h"
#include "text/hot_spot_cells.h"
#include "text/styled_text.h"

namespace hotline::text {
namespace {

using analysis::Annotation;

void append_heated_line(std::string& output, std::string_view line, double heat, bool colour) {
  line = line.substr(0, line.find_last_not_of(' ') + 1);
  output += colour ? coloured_by_heat(line, heat) : line;
  output += '\n';
}

std::string function_title(const analysis::CodeListing& listing) {
  return printable(fmt::format("{}() {}", listing.name, listing.object_path)) + "\n";
}

void append_screen_rows(std::string& output, const Annotation& annotation,
                        const ListingStyle& style) {
  if (annotation.listing->is_only_source()) {
    output += source_listing(annotation, style);
    return;
  }
  const ListingFormat format(annotation, style);
  const std::string heading = format.heading();
  const size_t labels_width = 1 + format.jumps(0).size() + format.label(0).size();
  append_heated_line(
      output, fmt::format("{}{:{}}{}", heading, "", labels_width, timing_summary(annotation)), 0,
      false);

  const std::string source_indent(heading.size() + labels_width, ' ');
  for (const auto [index, is_source] : listing_rows(annotation, style.source)) {
    if (is_source) {
      append_heated_line(output, source_indent + format.source(index), 0, false);
      continue;
    }
    const std::string line =
        fmt::format("{}{} {}{}{}{}", format.costs(index), format.timing(index), format.jumps(index),
                    format.label(index), format.arrow(index), format.text(index));
    append_heated_line(output, line, annotation.landed_heat(index, style.percent_type),
                       style.colour);
  }
}

// Rows in the layout of `--stdio`.
class PlainRows {
 public:
  PlainRows(const Annotation& annotation, ListingStyle style, bool locations)
      : annotation_(annotation), style_(style), locations_(locations && annotation.has_lines()) {
    style_.raw = true;
    style_.line_numbers = true;
  }

  void append(std::string& output, ListingRow row) const {
    const ListingFormat format(annotation_, style_);
    const analysis::InstructionIndex index = row.instruction;
    const std::string costs = "  " + format.costs(index, true) + format.timing(index);
    if (row.is_source) {
      append_heated_line(output, fmt::format("{:{}}: {}", "", costs.size(), format.source(index)),
                         0, false);
      return;
    }
    std::string line = fmt::format("{}:   {}  {}", costs, format.label(index), format.text(index));
    if (locations_ && annotation_.heat(index, style_.percent_type) >= warm_percent) {
      const analysis::SourceMap& source = *annotation_.source;
      const analysis::SourceLine& written =
          source.written_lines[source.origins[index].written_line];
      line += " // " + printable(written.location(style_.full_paths));
    }
    append_heated_line(output, line, annotation_.landed_heat(index, style_.percent_type),
                       style_.colour);
  }

  std::string heading() const {
    const std::string title =
        fmt::format(" {} |\tSource code & Disassembly of {} for {} ({:.0f} samples, percent: {})",
                    ListingFormat(annotation_, style_).heading(),
                    printable(annotation_.listing->object_name), event_description(annotation_),
                    annotation_.landed.front().function.self.samples, style_.percent_type.name());
    return fmt::format("{}\n{:-<{}}\n", title, "", display_width(title) + 6);
  }

 private:
  const Annotation& annotation_;
  ListingStyle style_;
  bool locations_;
};

}  // namespace

std::string screen_listing(const Annotation& annotation, const ListingStyle& style) {
  const analysis::EventCosts& leader = annotation.landed.front();
  const perf_event_attr& attr = annotation.event_of(leader).attr;
  profile::Weight all_columns;
  for (const analysis::EventCosts& column : annotation.landed) all_columns += column.function.self;

  std::string output = fmt::format(
      "Samples: {} of event{} '{}', {}Event count (approx.): {:.0f}, [percent: {}]\n",
      abbreviated_count(all_columns.samples), annotation.columns.size() > 1 ? "s" : "",
      event_description(annotation), attr.freq ? fmt::format("{} Hz, ", attr.sample_freq) : "",
      leader.function.self.period, style.percent_type.name());
  output += function_title(*annotation.listing);
  append_screen_rows(output, annotation, style);
  return output;
}

std::string annotation_dump(const Annotation& annotation, const ListingStyle& style) {
  std::string output = function_title(*annotation.listing);
  output += fmt::format("Event: {}\n\n", event_description(annotation));
  append_screen_rows(output, annotation, style);
  return output;
}

std::string plain_listing(const Annotation& annotation, ListingStyle style, bool locations) {
  if (annotation.listing->is_only_source()) return source_listing(annotation, style);
  const PlainRows plain(annotation, style, locations);
  std::string output = plain.heading();
  output += fmt::format("{:{}}: {:016x} <{}>:\n", "",
                        ListingFormat(annotation, style).heading().size() + 2,
                        annotation.listing->start().value, printable(annotation.listing->name));
  for (const ListingRow row : listing_rows(annotation, style.source)) plain.append(output, row);
  return output;
}

std::string line_summary(const Annotation& annotation, const ListingStyle& style) {
  if (!annotation.has_lines()) return {};
  std::string output = fmt::format("\nSorted summary for file {}\n{:-<46}\n\n",
                                   printable(annotation.listing->object_path), "");
  for (const u32 index : annotation.lines_by_heat(style.percent_type)) {
    std::string line = " ";
    double heat = 0;
    for (const analysis::EventCosts& column : annotation.columns) {
      const double percent = column.percent(column.written_lines[index].self, style.percent_type);
      line += fmt::format("{:7.2f} ", percent);
      heat = std::max(heat, percent);
    }
    if (heat < warm_percent) break;
    line += printable(annotation.source->written_lines[index].location(style.full_paths));
    append_heated_line(output, line, heat, style.colour);
  }
  return output + "\n";
}

std::string hot_excerpt(const Annotation& annotation, ListingStyle style, double least_percent,
                        std::optional<size_t> most_rows) {
  if (annotation.listing->is_only_source()) return source_listing(annotation, style);
  constexpr size_t lead_in = 3;
  constexpr size_t rows_around = 4;  // The title, the heading, its rule and the last line.
  const PlainRows plain(annotation, style, false);
  const std::vector<ListingRow> rows = listing_rows(annotation, style.source);
  std::string output = fmt::format("Showing {} for {}\n{}", event_description(annotation),
                                   printable(annotation.listing->name), plain.heading());

  size_t room = std::max(most_rows.value_or(SIZE_MAX), rows_around) - rows_around;
  size_t shown_to = 0;
  size_t left_out = 0;
  for (size_t index = 0; index < rows.size(); ++index) {
    if (rows[index].is_source) continue;
    if (annotation.landed_heat(rows[index].instruction, style.percent_type) < least_percent)
      continue;
    const size_t first = std::max(shown_to, index - std::min(index, lead_in));
    if (left_out > 0 || index + 1 - first > room) {
      ++left_out;
      continue;
    }
    room -= index + 1 - first;
    for (shown_to = first; shown_to <= index; ++shown_to) plain.append(output, rows[shown_to]);
  }
  if (left_out > 0) {
    output += fmt::format("{} more line{} of {:g}% or more did not fit\n", left_out,
                          left_out == 1 ? "" : "s", least_percent);
  } else if (shown_to == 0) {
    output += fmt::format("No line has {:g}% or more\n", least_percent);
  }
  return output;
}

}  // namespace hotline::text

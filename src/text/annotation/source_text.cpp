#include "text/annotation/source_text.h"

#include <fmt/format.h>

#include "analysis/annotation/source_page.h"
#include "base/printable.h"
#include "text/annotation/listing_format.h"
#include "text/styled_text.h"

namespace hotline::text {

double source_heat(const analysis::Annotation& annotation, analysis::PlaceIndex place,
                   const ListingStyle& style) {
  double heat = 0;
  for (const analysis::EventCosts& column : annotation.columns) {
    heat = std::max(heat, column.percent_of_total(column.places[place].total, style.percent_type));
  }
  return heat;
}

std::string source_costs(const analysis::Annotation& annotation, analysis::PlaceIndex place,
                         const ListingStyle& style) {
  std::string cells;
  if (source_heat(annotation, place, style) < least_shown_percent) return cells;
  for (const analysis::EventCosts& column : annotation.columns) {
    const analysis::CodeCost& cost = column.places[place];
    for (const profile::Weight& weight : {cost.total, cost.self}) {
      cells += cost_cell(style.unit, weight, column.percent_of_total(weight, style.percent_type));
    }
  }
  return cells;
}

std::string source_costs_heading(const analysis::Annotation& annotation,
                                 const ListingStyle& style) {
  const int width = width_of(style.unit) - 1;
  std::string heading;
  for (size_t column = 0; column < annotation.columns.size(); ++column) {
    heading += fmt::format("{:>{}} {:>{}} ", "Total", width, "Self", width);
  }
  return heading;
}

std::string source_listing(const analysis::Annotation& annotation, const ListingStyle& style) {
  const analysis::CodeListing& listing = *annotation.listing;
  const std::string heading = source_costs_heading(annotation, style);
  std::string output =
      fmt::format("{}| {} for {} ({:.0f} samples, percent: {})\n", heading, printable(listing.name),
                  event_description(annotation), annotation.columns.front().function.total.samples,
                  style.percent_type.name());
  if (!annotation.has_lines()) return output;
  const analysis::SourceFile* file = nullptr;
  for (const auto& row :
       analysis::source_page(annotation, annotation.source->places.front().scope)) {
    if (std::exchange(file, row.line.file) != row.line.file && file != nullptr) {
      output += fmt::format("{:{}}| {}\n", "", heading.size(), printable(file->path()));
    }
    std::string line =
        fmt::format("{:{}}|{:5}  {}", row.place ? source_costs(annotation, *row.place, style) : "",
                    heading.size(), row.line.number,
                    row.line.file == nullptr ? row.line.location(false)
                    : style.source           ? row.line.text()
                                             : "");
    line.erase(line.find_last_not_of(' ') + 1);
    const double heat = row.place ? source_heat(annotation, *row.place, style) : 0;
    output += (style.colour ? coloured_by_heat(line, heat) : line) + "\n";
  }
  return output;
}

}  // namespace hotline::text

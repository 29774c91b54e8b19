#include "commands/top/plain_page.h"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "analysis/event_weight.h"
#include "base/error.h"
#include "base/printable.h"
#include "commands/console.h"
#include "commands/plain_terminal.h"
#include "text/annotation/listing_text.h"
#include "text/no_rows_text.h"
#include "text/top/live_table.h"

namespace hotline::commands {
namespace {

constexpr size_t rows_above_annotation = 5;

// The lines that are left of the terminal below `page`, but for the cursor's. Nullopt in a pipe.
std::optional<size_t> lines_left_below(const std::string& page) {
  const std::optional<WindowSize> size = PlainTerminal::size();
  if (!size) return std::nullopt;
  const size_t taken = std::ranges::count(page, '\n') + 1;
  return size->rows - std::min(size->rows, taken);
}

std::optional<analysis::FunctionRef> active_function(const analysis::HotSpots& spots,
                                                     std::string_view name) {
  // The table may be grouped by other keys, and leaves out the rows with few samples.
  const analysis::SharedHotSpots functions = analysis::HotSpotFinder().find(
      spots.snapshot, {.metrics = spots.query.metrics, .filter = spots.query.filter});
  const std::string qualified = fmt::format("::{}", name);
  std::optional<analysis::FunctionRef> hottest_suffix_match;
  for (const analysis::HotSpot& row : functions->rows) {
    const std::optional<analysis::FunctionRef> function = function_of(row.place->code);
    if (!function) continue;
    if (answers_to(row.place->code.shown(), name) || function->symbol->linkage_name == name) {
      return function;
    }
    if (!hottest_suffix_match && row.place->code.shown().plain_name().ends_with(qualified)) {
      hottest_suffix_match = function;
    }
  }
  return hottest_suffix_match;
}

std::string plain_header(const analysis::HotSpots& spots, const TopSetup& setup,
                         const std::string& remarks) {
  const text::LiveHeader lines = text::live_header(spots, setup.target);
  std::string page = fmt::format("hotline: {}\n{}\n", lines.rates, printable(lines.sampled));
  if (!lines.warning.empty()) page += fmt::format("warning: {}\n", lines.warning);
  const size_t width = PlainTerminal::size().value_or(WindowSize()).columns;
  return page + remarks + std::string(width, '-') + '\n';
}

std::string plain_table(const PlainPage& page, const TopSetup& setup, size_t most_rows) {
  const PlainSettings& settings = page.settings;
  const analysis::HotSpots& spots = *page.spots;
  std::vector<analysis::WeightedSpot> rows;
  if (settings.weighted) {
    rows = analysis::rank_by_weight(spots, settings.least_samples);
  } else {
    for (const analysis::HotSpot& row : spots.rows) rows.push_back({&row});
  }
  const bool is_filtered_out = rows.empty() && !spots.snapshot->counts.empty();
  rows.resize(std::min(rows.size(), most_rows));
  return text::live_table(spots, rows,
                          {.columns = setup.columns,
                           .event = settings.weighted ? settings.current_event : 0,
                           .weights = settings.weighted,
                           .verbose = setup.verbose,
                           .colour = wants_colour()}) +
         (is_filtered_out ? "(" + printable(text::why_no_rows(spots)) + ")\n" : "");
}

std::string plain_annotation(const PlainPage& page, const text::ListingStyle& style,
                             std::optional<size_t> most_lines) {
  if (!page.is_symbol_active) {
    return fmt::format("Waiting for samples in {}\n", printable(page.settings.annotated_symbol));
  }
  if (!page.annotation) return printable(page.annotation_failure) + '\n';
  return text::hot_excerpt(*page.annotation, style, page.settings.least_annotation_percent,
                           most_lines);
}

}  // namespace

PlainPage PlainPageAnalyser::analyse(const profile::SharedSnapshot& snapshot,
                                     const PlainSettings& settings) {
  const records::EventIndex event = settings.events[settings.current_event];
  analysis::HotSpotQuery query = query_;
  query.metrics = settings.events;
  if (!settings.weighted) query.metrics = {event};
  query.filter.hide_kernel = settings.hide_kernel;
  query.filter.hide_user = settings.hide_user;
  query.least_samples = settings.weighted ? 0 : settings.least_samples;
  query.most_rows = 0;
  PlainPage page{settings, finder_.find(snapshot, std::move(query))};
  if (settings.annotated_symbol.empty()) return page;

  const auto function = active_function(*page.spots, settings.annotated_symbol);
  if (!function) return page;
  page.is_symbol_active = true;
  try {
    page.annotation =
        annotator_->annotate(snapshot, {.function = *function, .event = event, .as_sampled = true},
                             analysis::WithSource::if_loaded);
  } catch (const Error& error) {
    page.annotation_failure = error.message();
  }
  return page;
}

std::string plain_page_text(const PlainPage& page, const TopSetup& setup,
                            const text::ListingStyle& listing_style, const std::string& remarks) {
  std::string text = plain_header(*page.spots, setup, remarks);
  const std::optional<size_t> chosen =
      page.settings.rows > 0 ? std::optional(page.settings.rows) : std::nullopt;
  // The headings take a line.
  const size_t fitting = lines_left_below(text + '\n').value_or(std::numeric_limits<size_t>::max());
  const size_t rows = chosen.value_or(fitting);
  if (page.settings.annotated_symbol.empty()) return text + plain_table(page, setup, rows);

  text += plain_table(page, setup, std::min(rows, rows_above_annotation)) + '\n';
  std::optional<size_t> lines = lines_left_below(text);
  if (chosen) lines = std::min(*chosen, lines.value_or(*chosen));
  return text + plain_annotation(page, listing_style, lines);
}

}  // namespace hotline::commands

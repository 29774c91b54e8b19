#include "commands/top/plain_page.h"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "analysis/event_weight.h"
#include "base/error.h"
#include "base/printable.h"
#include "commands/console.h"
#include "commands/live/plain_terminal.h"
#include "text/annotation/listing_text.h"
#include "text/no_rows_text.h"
#include "text/top/live_table.h"

namespace hotline::commands {
namespace {

constexpr size_t rows_above_annotation = 5;

// The lines that are left of the terminal below `page`, but for the cursor's. Nullopt in a pipe.
std::optional<size_t> lines_left_below(const std::string& page) {
  const std::optional<PlainTerminal::Size> size = PlainTerminal::size();
  if (!size) return std::nullopt;
  const size_t taken = std::ranges::count(page, '\n') + 1;
  return size->rows - std::min(size->rows, taken);
}

}  // namespace

void PlainPage::load(const profile::SharedSnapshot& snapshot, const PlainSettings& settings) {
  analysis::HotSpotQuery query = setup_.query;
  query.metrics = settings.events;
  if (!settings.weighted) query.metrics = {settings.events[settings.current_event]};
  query.filter.hide_kernel = settings.hide_kernel;
  query.filter.hide_user = settings.hide_user;
  query.least_samples = settings.weighted ? 0 : settings.least_samples;
  query.most_rows = 0;
  spots_ = finder_.find(snapshot, std::move(query));
}

std::optional<analysis::FunctionRef> PlainPage::active_function(std::string_view name) const {
  if (!spots_) return std::nullopt;
  // The table may be grouped by other keys, and leaves out the rows with few samples.
  const analysis::SharedHotSpots functions = analysis::HotSpotFinder().find(
      spots_->snapshot, {.metrics = spots_->query.metrics, .filter = spots_->query.filter});
  const std::string qualified = fmt::format("::{}", name);
  std::optional<analysis::FunctionRef> hottest_suffix_match;
  for (const analysis::HotSpot& row : functions->rows) {
    const std::optional<analysis::FunctionRef> function = function_of(row.place->code);
    if (!function) continue;
    if (answers_to(row.place->code.shown(), name) || function->symbol->linkage_name == name)
      return function;
    if (!hottest_suffix_match && row.place->code.shown().plain_name().ends_with(qualified)) {
      hottest_suffix_match = function;
    }
  }
  return hottest_suffix_match;
}

std::string PlainPage::header(const std::string& remarks) const {
  const text::LiveHeader lines = text::live_header(*spots_, setup_.target);
  std::string page = fmt::format("hotline: {}\n{}\n", lines.rates, printable(lines.sampled));
  if (!lines.warning.empty()) page += fmt::format("warning: {}\n", lines.warning);
  const size_t width = PlainTerminal::size().value_or(PlainTerminal::Size{80, 0}).columns;
  return page + remarks + std::string(width, '-') + '\n';
}

std::string PlainPage::table(const PlainSettings& settings, size_t most_rows) const {
  std::vector<analysis::WeightedSpot> rows;
  if (settings.weighted) {
    rows = analysis::rank_by_weight(*spots_, settings.least_samples);
  } else {
    for (const analysis::HotSpot& row : spots_->rows) rows.push_back({&row});
  }
  const bool is_filtered_out = rows.empty() && !spots_->snapshot->counts.empty();
  rows.resize(std::min(rows.size(), most_rows));
  return text::live_table(*spots_, rows,
                          {.columns = setup_.columns,
                           .event = settings.weighted ? settings.current_event : 0,
                           .weights = settings.weighted,
                           .verbose = setup_.verbose,
                           .colour = wants_colour()}) +
         (is_filtered_out ? "(" + printable(text::why_no_rows(*spots_)) + ")\n" : "");
}

std::string PlainPage::annotation(const PlainSettings& settings, std::optional<size_t> most_lines) {
  const std::optional<analysis::FunctionRef> function = active_function(settings.annotated_symbol);
  if (!function) {
    return fmt::format("Waiting for samples in {}\n", printable(settings.annotated_symbol));
  }
  try {
    const analysis::Annotation annotation =
        annotator_.annotate(*spots_->snapshot, {*function, settings.events[settings.current_event]},
                            analysis::WithSource::if_loaded);
    return text::hot_excerpt(annotation, listing_style_, settings.least_annotation_percent,
                             most_lines);
  } catch (const Error& error) {
    return printable(error.message()) + '\n';
  }
}

std::string PlainPage::text(const PlainSettings& settings, const std::string& remarks) {
  if (!spots_) return remarks;
  std::string page = header(remarks);
  const std::optional<size_t> chosen =
      settings.rows > 0 ? std::optional(settings.rows) : std::nullopt;
  // The headings take a line.
  const size_t fitting = lines_left_below(page + '\n').value_or(std::numeric_limits<size_t>::max());
  const size_t rows = chosen.value_or(fitting);
  if (settings.annotated_symbol.empty()) return page + table(settings, rows);

  page += table(settings, std::min(rows, rows_above_annotation)) + '\n';
  std::optional<size_t> lines = lines_left_below(page);
  if (chosen) lines = std::min(*chosen, lines.value_or(*chosen));
  return page + annotation(settings, lines);
}

}  // namespace hotline::commands

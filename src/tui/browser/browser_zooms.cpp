#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/error.h"
#include "tui/application.h"
#include "tui/browser/browser.h"
#include "tui/menu.h"
#include "tui/prompt.h"

namespace hotline::tui {
namespace {

using analysis::Field;

Zoom zoom_on(ZoomKind kind, analysis::HotSpot row, Field key) {
  row.keys = 1;
  return {kind, filter_for_row({.keys = {key}}, row)};
}

}  // namespace

void Browser::zoom_in(Zoom zoom) {
  if (const OutlineLine* line = list_.selected_line()) zoom.row = line->id;
  zooms_.push_back(std::move(zoom));
  ask();
}

bool Browser::zoom_out(ZoomKind kind) {
  const auto found = std::ranges::find(zooms_.rbegin(), zooms_.rend(), kind, &Zoom::kind);
  if (found == zooms_.rend()) return false;
  const Zoom zoom = std::move(*found);
  zooms_.erase(std::next(found).base());
  if (zoom.keys) {
    setup_.query.keys = *zoom.keys;
    list_.hold(zoom.row);
  }
  ask();
  return true;
}

// `keys` would each say what to zoom into. Where the list is grouped by none of them, a row may
// stand for several threads or objects, and the user chooses.
void Browser::toggle_zoom(ZoomKind kind, const analysis::Fields& keys) {
  const OutlineLine* line = list_.selected_line();
  if (zoom_out(kind) || !line) return;
  if (kind == ZoomKind::object && line->call) {
    zoom_in({kind, {.values = {{Field::dso, {line->call->frame->module->name()}}}}});
    return;
  }
  const analysis::HotSpots& spots = *list_.outline()->spots;
  const auto row_keys = std::span(spots.query.keys).first(line->row->keys);
  if (const auto key = std::ranges::find_first_of(keys, row_keys); key != keys.end()) {
    zoom_in(zoom_on(kind, *line->row, names_function(*key) ? Field::dso : *key));
    return;
  }
  analysis::HotSpotQuery query = spots.query;
  query.filter = filter_for_row(spots.query, *line->row);
  query.keys = {keys.front()};
  query.order.clear();
  query.hierarchy = false;
  query.least_percent = query.least_samples = 0;
  errand_.run([snapshot = spots.snapshot,
               query] { return analysis::HotSpotFinder().find(snapshot, query); },
              [this, kind](const analysis::SharedHotSpots& found) { offer_zooms(kind, found); });
}

void Browser::offer_zooms(ZoomKind kind, const analysis::SharedHotSpots& choices) {
  const Field key = choices->query.keys.front();
  std::vector<MenuItem> items;
  for (const analysis::HotSpot& row : choices->rows) {
    items.push_back({fmt::format("{:6.2f}%  {}", choices->percent(row), cell_text(row, key)),
                     [this, zoom = zoom_on(kind, row, key)] { zoom_in(zoom); }});
  }
  if (items.size() == 1) {
    items.front().action();
  } else if (!items.empty()) {
    application().open<Menu>("Zoom into", std::move(items));
  }
}

void Browser::next_state() {
  if (!application().latest<profile::Snapshot>()->run->wall_clock()) {
    throw Error("this profile has only running time", "sample with --wall");
  }
  const std::vector<std::string> running{"running"};
  const std::vector<std::string> shown = zoomed({}, zooms_).values_of(Field::state);
  zoom_out(ZoomKind::state);
  if (shown.empty()) zoom_in({ZoomKind::state, {.values = {{Field::state, running}}}});
  if (shown == running)
    zoom_in({ZoomKind::state, {.values = {{Field::state, {"runnable", "blocked"}}}}});
}

void Browser::zoom_into_row() {
  const OutlineLine* line = list_.selected_line();
  if (!line) return;
  const analysis::Fields& keys = list_.outline()->spots->query.keys;
  Zoom zoom{ZoomKind::row, filter_for_row({.keys = keys}, *line->row), {}, keys};
  setup_.query.keys = {Field::dso, Field::function};
  setup_.query.order.clear();
  list_.hold(std::nullopt);
  zoom_in(std::move(zoom));
}

void Browser::search() {
  const auto apply = [this](const std::string& text) {
    zoom_out(ZoomKind::search);
    if (!text.empty()) zoom_in({ZoomKind::search, {.search = text}});
  };
  const std::string before = zoomed({}, zooms_).search;
  const auto preview = [apply, before](const std::string& text) {
    apply(text.empty() ? before : text);
  };
  application().open<Prompt>("Function name contains", apply, "", preview);
}

}  // namespace hotline::tui

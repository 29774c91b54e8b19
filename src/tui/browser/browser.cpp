#include "tui/browser/browser.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/printable.h"
#include "text/hot_spot_cells.h"
#include "text/no_rows_text.h"
#include "tui/application.h"
#include "tui/attribution_keys.h"

namespace hotline::tui {

Browser::Browser(Application& application, BrowserSetup setup)
    : View(application, "hot spots"),
      setup_(std::move(setup)),
      list_(application, setup_.columns, setup_.verbose),
      errand_(application) {
  bind_keys();
  publish_attribution(application, setup_.query.attribution);
  ask();
}

void Browser::update() {
  const analysis::Attribution attribution = attribution_in(application());
  if (std::exchange(setup_.query.attribution, attribution) != attribution) ask();
  list_.show(application().latest<profile::Snapshot>());
}

// Every key of this view is about rows, so none does anything before there are some.
bool Browser::handle(Key key) { return list_.outline() && View::handle(key); }

void Browser::ask() {
  analysis::HotSpotQuery query = setup_.query;
  query.filter = zoomed(query.filter, zooms_);
  list_.ask(std::move(query));
}

void Browser::regroup(analysis::Fields keys) {
  setup_.query.keys = std::move(keys);
  setup_.query.order.clear();
  list_.hold(std::nullopt);
  ask();
}

void Browser::draw(const Canvas& canvas) {
  if (!list_.outline()) {
    draw_title(canvas, "hotline", "Naming functions…");
    return;
  }
  int y = 0;
  for (const Line& line : header(canvas.width() - 2)) canvas.put(1, y++, line);
  if (list_.is_provisional()) {
    canvas.put_right(canvas.width(), 0, "  working… ", style::accent);
  }
  list_.draw(canvas.below(y));
  const analysis::HotSpots& spots = *list_.outline()->spots;
  if (spots.rows.empty()) {
    const profile::Snapshot& snapshot = *spots.snapshot;
    const bool is_starting = snapshot.run->live && snapshot.recent_seconds == 0;
    if (snapshot.counts.empty()) {
      canvas.put(1, y + 2, is_starting ? "Waiting for the first samples…" : "No samples.",
                 style::faint);
    } else {
      canvas.put(1, y + 2, "No row passes the filters.", style::faint);
      canvas.put(1, y + 3, "(" + printable(text::why_no_rows(spots)) + ")", style::faint);
    }
  }
}

std::vector<Line> Browser::header(int width) const {
  std::vector<Line> lines;
  if (setup_.header) lines = setup_.header(*list_.outline()->spots, width);
  if (setup_.event_sets.size() > 1 || setup_.query.metrics.size() > 1)
    lines.push_back(event_tabs());
  lines.push_back(filter_line());
  return lines;
}

// The current events come first, so that they are on screen however many there are.
Line Browser::event_tabs() const {
  const analysis::HotSpots& spots = *list_.outline()->spots;
  const auto& sets = setup_.event_sets;
  const size_t current = std::ranges::find(sets, spots.query.metrics) - sets.begin();
  Line tabs{{"Event: ", style::faint}};
  for (size_t step = 0; step < sets.size(); ++step) {
    const std::string title =
        text::events_title(*spots.snapshot->run, sets[(current + step) % sets.size()]);
    tabs.push_back({title + "  ", step == 0 ? style::key : style::faint});
  }
  return tabs;
}

// Blank without filters, so that the list does not jump when one is set.
Line Browser::filter_line() const {
  const analysis::HotSpots& spots = *list_.outline()->spots;
  std::vector<std::string> phrases = describe(spots.query.filter);
  if (spots.query.least_percent > 0) {
    phrases.push_back(fmt::format("at least {}%", spots.query.least_percent));
  }
  Line line;
  for (const std::string& phrase : describe(spots.query.attribution)) {
    line.push_back({"[" + phrase + "] ", style::key});
  }
  if (spots.query.attribution.own_code && !spots.query.calls) {
    line.push_back({"calls into libraries need stacks: take them with -g  ", style::faint});
  }
  if (phrases.empty()) return line;
  line.push_back({"Filter: ", style::faint});
  line.push_back({fmt::to_string(fmt::join(phrases, ", ")), style::key});
  if (spots.query.relative) {
    line.push_back({"  shares are of these samples", style::faint});
  } else if (spots.admitted != spots.whole) {
    line.push_back({fmt::format("  {:.1f}% of the total", spots.percent(spots.admitted.front())),
                    style::faint});
  }
  return line;
}

}  // namespace hotline::tui

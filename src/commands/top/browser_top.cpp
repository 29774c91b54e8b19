#include "commands/top/browser_top.h"

#include <algorithm>

#include "base/printable.h"
#include "commands/browse.h"

namespace hotline::commands {

BrowserTop::BrowserTop(const TopSetup& setup, std::shared_ptr<tui::AnnotationSession> annotation)
    : setup_(setup), application_(setup.notices, setup.verbose), zeroing_(setup.zeroing) {
  tui::BrowserSetup browser{
      .query = setup.query,
      .columns = setup.columns,
      .event_sets = analysis::event_sets(*setup.run, true),
      .verbose = setup.verbose,
      .header = [this](const analysis::HotSpots& spots, int width) { return header(spots, width); },
      .actions = {{{'f'}, "Pause, or go on", [this](auto&) { toggle_pause(); }, "pause"},
                  {{'z'}, "Clear the counts at each refresh, or let them fade", [this](auto&) {
                     toggle_zeroing();
                   }}}};
  open_browser(application_, std::move(browser), std::move(annotation));
  take(std::make_shared<profile::Snapshot>(setup.run, setup.modules));
}

void BrowserTop::show(profile::SharedSnapshot snapshot) {
  application_.post_latest(typeid(profile::Snapshot),
                           [this, snapshot = std::move(snapshot)] { take(snapshot); });
}

void BrowserTop::show_last(profile::SharedSnapshot snapshot, std::string why) {
  application_.post([this, snapshot = std::move(snapshot), why = std::move(why)] {
    take(snapshot);
    ending_ = why;
    application_.warn("Frozen: " + why);
  });
}

void BrowserTop::take(profile::SharedSnapshot snapshot) {
  newest_ = std::move(snapshot);
  if (!paused_) application_.publish(newest_);
}

// Sampling goes on meanwhile, so that the list is current again at once.
void BrowserTop::toggle_pause() {
  paused_ = !paused_;
  if (newest_) take(newest_);
}

void BrowserTop::toggle_zeroing() {
  zeroing_ = !zeroing_;
  setup_.set_refresh(setup_.delay, zeroing_);
}

std::vector<tui::Line> BrowserTop::header(const analysis::HotSpots& spots, int width) const {
  const text::LiveHeader live = text::live_header(spots, setup_.target);
  tui::Line second;
  const auto mark = [&](const std::string& state) {
    second.push_back({"[" + state + "]", tui::style::warning});
    second.push_back({" "});
    width -= static_cast<int>(state.size()) + 3;
  };
  if (!ending_.empty()) mark(ending_);
  if (paused_) mark("paused");
  if (zeroing_) mark("zeroing");
  second.push_back({tui::elide(printable(live.sampled), std::max(width, 0)), tui::style::faint});
  std::vector<tui::Line> lines{{{live.rates, tui::style::strong}}, second};
  if (!live.warning.empty()) lines.push_back({{live.warning, tui::style::warning}});
  return lines;
}

}  // namespace hotline::commands

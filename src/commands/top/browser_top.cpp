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
      .actions = {{{'f'}, "Pause, or go on", [this](auto&) { feed_.toggle_pause(); }, "pause"},
                  {{'z'}, "Clear the counts at each refresh, or let them fade", [this](auto&) {
                     toggle_zeroing();
                   }}}};
  open_browser(application_, feed_, std::move(browser), std::move(annotation));
  feed_.take(std::make_shared<profile::TimedRun>(profile::Snapshot{setup.run, setup.modules}));
}

void BrowserTop::show(profile::SharedTimedRun run) {
  application_.post_latest(typeid(profile::Snapshot),
                           [this, run = std::move(run)] { feed_.take(run); });
}

void BrowserTop::show_last(profile::SharedTimedRun run, std::string why) {
  application_.post([this, run = std::move(run), why = std::move(why)] {
    feed_.take(run);
    ending_ = why;
    application_.warn("Frozen: " + why);
  });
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
  if (feed_.is_paused()) mark("paused");
  if (zeroing_) mark("zeroing");
  second.push_back({tui::elide(printable(live.sampled), std::max(width, 0)), tui::style::faint});
  std::vector<tui::Line> lines{{{live.rates, tui::style::strong}}, second};
  if (!live.warning.empty()) lines.push_back({{live.warning, tui::style::warning}});
  return lines;
}

}  // namespace hotline::commands

#pragma once

#include <vector>

#include "tui/background.h"
#include "tui/browser/browser_setup.h"
#include "tui/browser/hot_spot_list.h"
#include "tui/browser/zoom.h"
#include "tui/view.h"

namespace hotline::tui {

// The list of hot spots in the latest profile::Snapshot that was published. It is the first view
// of both `top` and `report`.
class Browser : public View {
 public:
  Browser(Application& application, BrowserSetup setup);

  void update() override;
  void draw(const Canvas& canvas) override;
  bool handle(Key key) override;

 private:
  // browser_keys.cpp
  void bind_keys();
  void bind_trees();
  void bind_filters();

  // browser_actions.cpp
  void open_selected();
  void annotate_selected();
  void choose_grouping();
  void choose_limit();
  void step_events(int step);
  void show_whole_name();
  void open_actions();
  void dump();

  // browser_zooms.cpp
  void zoom_in(Zoom zoom);
  // False if there was no such zoom.
  bool zoom_out(ZoomKind kind);
  void toggle_zoom(ZoomKind kind, const analysis::Fields& keys);
  void offer_zooms(ZoomKind kind, const analysis::SharedHotSpots& choices);
  void next_state();
  void zoom_into_row();
  void search();

  // browser.cpp
  void ask();
  void regroup(analysis::Fields keys);
  std::vector<Line> header(int width) const;
  Line event_tabs() const;
  Line filter_line() const;

  BrowserSetup setup_;  // Its query is the current one, but for the zooms.
  std::vector<Zoom> zooms_;
  HotSpotList list_;
  Background errand_;
};

}  // namespace hotline::tui

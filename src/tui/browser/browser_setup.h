#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/hot_spots.h"
#include "tui/key.h"
#include "tui/style.h"

namespace hotline::tui {

// What the browser shows, and what its cursor is on, for the views that open from it.
struct Selection {
  // Never null. Its query has the events, and the filter with all the zooms.
  analysis::SharedHotSpots spots;
  // Unless the row stands for a thread, an object or a file, or the list is empty.
  std::optional<analysis::NamedFrame> code;
  // Nothing unless an ELF function holds that code.
  std::optional<analysis::FunctionRef> function;
  // Where in it, if the row is a line.
  std::optional<ElfAddress> address;
};

struct BrowserAction {
  std::vector<Key> keys;
  std::string help;
  std::function<void(const Selection&)> run;
  std::string hint;
};

struct BrowserSetup {
  analysis::HotSpotQuery query;
  analysis::Fields columns;
  // What Tab steps through. The query's events are one of them.
  std::vector<std::vector<records::EventIndex>> event_sets;
  bool verbose = false;
  bool has_time_quanta = false;
  bool has_data = false;  // The samples have Label::data.

  // The lines above the list. It is called at each redraw.
  std::function<std::vector<Line>(const analysis::HotSpots&, int width)> header;
  // The selection has a function.
  std::function<void(const Selection&)> annotate;
  std::vector<BrowserAction> actions;
  // Shows the whole run again, if a range of time was chosen.
  std::function<void()> widen_time;
};

}  // namespace hotline::tui

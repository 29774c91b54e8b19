#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "analysis/hot_spots.h"
#include "base/flat_map.h"

namespace hotline::tui {

enum class Unfolding { closed, open, open_throughout };

// What the user has opened, by the lines' ids, so that it outlasts a refresh.
struct Expansion {
  struct Choice {
    Unfolding state = Unfolding::closed;
    u32 time = 0;  // Opening a line throughout overrules the earlier choices beneath it.
  };

  void choose(u64 id, Unfolding state) { chosen[id] = {state, ++clock}; }

  bool everything = false;
  FlatMap<u64, Choice> chosen;
  u32 clock = 0;
};

// A row, or a function in a row's call tree.
struct OutlineLine {
  u64 id = 0;
  const analysis::HotSpot* row = nullptr;
  const analysis::CallTree* call = nullptr;
  // The node that `call` branches from. Null if it merely continues the chain above it.
  const analysis::CallTree* fork = nullptr;
  size_t depth = 0;
  bool can_open = false;
  bool is_open = false;
};

// The lines of the list: the hot spots, and whatever is open beneath them.
struct Outline {
  analysis::SharedHotSpots spots;
  std::deque<analysis::CallTree> trees;
  std::vector<OutlineLine> lines;
  u32 clock = 0;  // The expansion's, when this was made.
};

using SharedOutline = std::shared_ptr<const Outline>;

// Builds call trees, so it is not for the screen's thread.
SharedOutline make_outline(analysis::SharedHotSpots spots, const Expansion& expansion);

}  // namespace hotline::tui

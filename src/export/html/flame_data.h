#pragma once

#include <array>
#include <functional>
#include <vector>

#include "base/integers.h"
#include "export/json.h"

namespace hotline::exports {

// For a profile, samples and their period. For a difference, the old and the new period.
using FlameCost = std::array<u64, 2>;

struct BoxFigures {
  FlameCost total{};
  FlameCost self{};     // In the function's own code, and in what it inlines.
  FlameCost dropped{};  // Of the boxes on it that the tree itself lacks.
  u32 verdicts = 0;     // For a difference: see web/src/data.js.
};

// A tree of boxes, by number. The root is 0, parents precede children, and siblings are in order.
struct FlameTree {
  std::vector<u32> parents;
  std::vector<double> widths;  // No box is wider than its parent.
  std::function<BoxFigures(u32 box)> figures;
  // Its number among the page's names. It is asked only for the boxes that the page has.
  std::function<u32(u32 box)> name;
  // The page's table has its function.
  std::function<bool(u32 box)> is_listed;
};

// A `Flame` of web/src/data.js. If there are more than `most_boxes`, a gap stands for the narrowest
// of those on each box. On the gap are the listed functions that they end in, which so keep all of
// their own cost. `page_boxes` is given, for each box, the page's box that has the stacks which end
// in it.
Json flame_data(const FlameTree& tree, size_t most_boxes, std::vector<u32>* page_boxes = nullptr);

}  // namespace hotline::exports

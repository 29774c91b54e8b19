#pragma once

#include "analysis/calls/flame_graph.h"
#include "tui/canvas.h"

namespace hotline::tui {

// Draws a flame graph with one box zoomed to the full width.
struct FlamePainter {
  using Index = analysis::FlameGraph::Index;

  const analysis::FlameGraph& graph;
  Index zoom = analysis::FlameGraph::root;
  int width = 0;

  struct Columns {
    int start;
    int end;

    bool empty() const { return start >= end; }
  };
  // Empty for a box that is too narrow to see, or beside the zoomed one.
  Columns columns_of(Index index) const;

  struct Look {
    Index selected;
    const std::vector<bool>* matches;  // Null unless there is a search.
    int first_level;                   // The level that is drawn at the canvas's edge.
    bool hanging;                      // That edge is the top.
  };
  void paint(const Canvas& canvas, const Look& look) const;
};

}  // namespace hotline::tui

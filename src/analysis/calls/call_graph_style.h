#pragma once

#include <optional>

#include "base/integers.h"

namespace hotline::analysis {

enum class CallOrder {
  caller,  // Callers first: each node's children are what it calls.
  callee,  // Callees first: each node's children are what calls it.
};

// What makes two frames the same node of a tree.
enum class FrameKey { function, line, address };

// perf's -g print options.
struct CallGraphStyle {
  enum class Layout {
    none,
    graph,    // A tree, with shares of the whole profile.
    fractal,  // A tree, with shares of each node's parent.
    flat,     // Each chain by itself, a frame a line.
    folded,   // Each chain on one line.
  };
  enum class Value { percent, period, count };

  Layout layout = Layout::graph;
  double threshold_percent = 0.5;
  size_t print_limit = 0;  // The most entries of one tree; zero for all.
  CallOrder order = CallOrder::caller;
  FrameKey key = FrameKey::function;
  Value value = Value::percent;
};

}  // namespace hotline::analysis

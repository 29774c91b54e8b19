#pragma once

#include <optional>
#include <string>

#include "analysis/calls/flame_graph.h"
#include "tui/background.h"
#include "tui/calls/call_source.h"
#include "tui/view.h"

namespace hotline::tui {

// The whole profile as a flame graph. The selection, the zoom and the search outlast refreshes.
class FlameView : public View {
 public:
  // It opens on the widest box of `function`, if one is given.
  FlameView(Application& application, CallContext context,
            std::optional<analysis::NamedFrame> function);

  void update() override;
  void draw(const Canvas& canvas) override;

 private:
  using Index = analysis::FlameGraph::Index;

  struct Flames {
    std::shared_ptr<const FunctionCalls> calls;
    analysis::CallOrder order;
    analysis::FlameGraph graph;
    // If `graph` is inverted, and so lacks its narrowest boxes: one that has them all.
    std::optional<analysis::FlameGraph> complete;
  };

  void bind_keys();
  void lay_out(profile::SharedSnapshot snapshot);
  void show(Flames flames);
  void select(Index index);
  void select_pointed();
  void zoom_out();
  void move_sideways(int direction);
  void move_vertically(int rows_up);
  void search(const std::string& text);
  void next_match(int direction);
  void invert();
  const analysis::NamedFrame& selected_frame() const;
  void draw_selection(const Canvas& line) const;
  std::string state() const;

  CallContext context_;
  std::optional<analysis::NamedFrame> wanted_;  // To select in the next graph.
  analysis::CallOrder order_ = analysis::CallOrder::caller;
  bool frozen_ = false;
  std::optional<Flames> flames_;
  Index selected_ = analysis::FlameGraph::root;
  Index zoom_ = analysis::FlameGraph::root;
  std::string sought_;
  analysis::FlameGraph::Matches matches_;
  int first_level_ = 0;
  int width_ = 1;
  int height_ = 1;
  Area area_;
  Background work_;
};

}  // namespace hotline::tui

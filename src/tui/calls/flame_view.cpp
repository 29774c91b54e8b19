#include "tui/calls/flame_view.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "tui/application.h"
#include "tui/attribution_keys.h"
#include "tui/calls/callers_view.h"
#include "tui/calls/flame_painter.h"
#include "tui/prompt.h"

namespace hotline::tui {

using analysis::CallOrder;
using analysis::FlameGraph;

FlameView::FlameView(Application& application, CallContext context,
                     std::optional<analysis::NamedFrame> function)
    : View(application, "Flame graph"),
      context_(std::move(context)),
      wanted_(function),
      work_(application) {
  bind_keys();
}

void FlameView::bind_keys() {
  // These keys do nothing until there is a graph.
  const auto add = [this](std::vector<Key> keys, std::string help, std::function<void()> action,
                          std::string hint = {}) {
    const auto guarded = [this, action = std::move(action)] {
      if (flames_) action();
    };
    bind(std::move(keys), std::move(help), guarded, std::move(hint));
  };
  const auto ask = [this] {
    const auto preview = [this](const std::string& text) { search(text); };
    const auto accept = [this](const std::string& text) {
      search(text);
      if (!text.empty()) next_match(0);
    };
    application().open<Prompt>("Search", accept, "", preview);
  };
  const auto thaw_or_freeze = [this] {
    frozen_ = !frozen_;
    update();
  };
  add({key::up}, "Select the box above", [this] { move_vertically(1); });
  add({key::down}, "Select the box below", [this] { move_vertically(-1); });
  add({key::left}, "Select the box to the left", [this] { move_sideways(-1); });
  add({key::right}, "Select the box to the right", [this] { move_sideways(1); });
  add({key::page_up}, "Go up by a page", [this] { move_vertically(height_); });
  add({key::page_down}, "Go down by a page", [this] { move_vertically(-height_); });
  add({key::enter}, "Zoom into the box", [this] { zoom_ = selected_; }, "zoom");
  add({key::click}, "Select the box, or zoom into the selected one", [this] { select_pointed(); });
  add({key::backspace}, "Zoom out by a step", [this] { zoom_out(); }, "out");
  add({key::home}, "Zoom all the way out", [this] { zoom_ = FlameGraph::root; });
  add({'/'}, "Highlight functions by name", ask, "search");
  add({'n'}, "Next match", [this] { next_match(1); });
  add({'N'}, "Previous match", [this] { next_match(-1); });
  add({'a'}, "Annotate the function", [this] { context_.annotate(selected_frame()); }, "annotate");
  add(
      {callers_key}, "Show its callers and callees",
      [this] { application().open<CallersView>(context_, selected_frame()); }, "callers");
  add(
      {'i'}, "Invert: sampled functions first, with their callers below", [this] { invert(); },
      "invert");
  bind(own_code_binding(application()));
  bind(as_sampled_binding(application()));
  bind(runtime_binding(application()));
  add({'f'}, "Freeze or resume the graph", thaw_or_freeze);
  bind({key::escape}, "End the search, then the zoom, then go back", [this] {
    if (!sought_.empty()) return search("");
    if (std::exchange(zoom_, FlameGraph::root) == FlameGraph::root) application().close();
  });
}

void FlameView::update() {
  const profile::SharedSnapshot snapshot = application().latest<profile::Snapshot>();
  if (snapshot && !frozen_) {
    lay_out(snapshot);
  } else if (flames_ && flames_->calls->attribution != attribution_in(application())) {
    lay_out(flames_->calls->snapshot);
  }
}

void FlameView::lay_out(profile::SharedSnapshot snapshot) {
  const auto compute = [source = context_.source, snapshot = std::move(snapshot), order = order_,
                        attribution = attribution_in(application())] {
    const auto calls = source->build(snapshot, attribution);
    FlameGraph complete(calls->graph.whole_tree(CallOrder::caller));
    if (order == CallOrder::caller) return Flames{calls, order, std::move(complete)};
    // Inverted stacks share little, so the tree would hold nearly every frame of every one.
    const double least = calls->graph.total().period * 1e-4;
    return Flames{calls, order, FlameGraph(calls->graph.whole_tree(order, least)),
                  std::move(complete)};
  };
  work_.run(compute, [this](Flames flames) { show(std::move(flames)); });
}

void FlameView::show(Flames flames) {
  const bool is_recounted = flames_ && flames_->calls->attribution != flames.calls->attribution;
  if (is_recounted && selected_ != FlameGraph::root) wanted_ = selected_frame();
  const bool comparable = flames_ && flames_->order == flames.order && !is_recounted;
  zoom_ = comparable ? flames.graph.follow(flames_->graph.path_of(zoom_)) : FlameGraph::root;
  selected_ =
      comparable ? flames.graph.follow(flames_->graph.path_of(selected_)) : FlameGraph::root;
  if (const auto function = std::exchange(wanted_, std::nullopt)) {
    selected_ = flames.graph.widest_box_of(function->identity()).value_or(selected_);
  }
  flames_ = std::move(flames);
  search(sought_);
}

// The zoom widens as far as it must to hold the box.
void FlameView::select(Index index) {
  const FlameGraph& graph = flames_->graph;
  selected_ = index;
  while (!graph.contains(zoom_, index) && !graph.contains(index, zoom_)) {
    zoom_ = graph[zoom_].parent;
  }
}

void FlameView::select_pointed() {
  const std::optional<Point> at = area_.locate(application().pointer());
  if (!at) return;
  const FlameGraph& graph = flames_->graph;
  const FlamePainter painter{graph, zoom_, width_};
  const int level =
      first_level_ + (flames_->order == CallOrder::callee ? at->y : height_ - 1 - at->y);
  for (Index index = 0; index < graph.boxes().size(); ++index) {
    if (static_cast<int>(graph[index].depth) != level) continue;
    const auto [start, end] = painter.columns_of(index);
    if (at->x < start || at->x >= end) continue;
    if (std::exchange(selected_, index) == index) zoom_ = index;
    return;
  }
}

// To the nearest caller that shows more.
void FlameView::zoom_out() {
  const FlameGraph& graph = flames_->graph;
  const double period = graph[zoom_].total.period;
  while (zoom_ != FlameGraph::root && graph[zoom_].total.period <= period) {
    zoom_ = graph[zoom_].parent;
  }
}

void FlameView::move_sideways(int direction) {
  const FlameGraph& graph = flames_->graph;
  const FlamePainter painter{graph, zoom_, width_};
  for (Index index = selected_ + direction;
       index < graph.boxes().size() && graph[index].depth == graph[selected_].depth;
       index += direction) {
    if (!painter.columns_of(index).empty()) return select(index);
  }
}

void FlameView::move_vertically(int rows_up) {
  const FlameGraph& graph = flames_->graph;
  const bool outwards = (rows_up > 0) == (flames_->order == CallOrder::callee);
  for (int step = 0; step < std::abs(rows_up); ++step) {
    if (outwards) {
      selected_ = graph[selected_].parent;
    } else if (graph[selected_].depth < graph[zoom_].depth) {
      Index towards_zoom = zoom_;
      while (graph[towards_zoom].parent != selected_) towards_zoom = graph[towards_zoom].parent;
      selected_ = towards_zoom;
    } else {
      selected_ = graph.widest_child(selected_).value_or(selected_);
    }
  }
}

void FlameView::search(const std::string& text) {
  sought_ = text;
  matches_ = flames_->graph.search(sought_);
  if (flames_->complete) matches_.period = flames_->complete->search(sought_).period;
}

void FlameView::next_match(int direction) {
  const std::vector<Index>& found = matches_.outermost;
  if (sought_.empty()) throw Error("there is no search", "press / to start one");
  if (found.empty() && matches_.period > 0) {
    throw Error("its boxes are too narrow for the inverted graph", "press i to see them");
  }
  if (found.empty()) throw Error(fmt::format("no function's name contains '{}'", sought_));
  const size_t at = std::ranges::find(found, selected_) - found.begin();
  const bool continues = direction != 0 && at != found.size();
  select(found[continues ? (at + found.size() + direction) % found.size() : 0]);
}

void FlameView::invert() {
  order_ = order_ == CallOrder::caller ? CallOrder::callee : CallOrder::caller;
  if (selected_ != FlameGraph::root) wanted_ = selected_frame();
  work_.cancel();
  lay_out(flames_->calls->snapshot);
}

const analysis::NamedFrame& FlameView::selected_frame() const {
  if (selected_ == FlameGraph::root) {
    throw Error("no function is selected", "move there with the arrows");
  }
  return *flames_->graph[selected_].frame;
}

std::string FlameView::state() const {
  std::vector<std::string> parts;
  const double whole = flames_->graph[FlameGraph::root].total.period;
  if (!sought_.empty()) {
    parts.push_back(fmt::format("'{}' matches {:.2f}%", sought_,
                                whole > 0 ? 100 * matches_.period / whole : 0));
  }
  if (zoom_ != FlameGraph::root) parts.emplace_back("zoomed");
  if (flames_->order == CallOrder::callee) parts.emplace_back("inverted");
  if (frozen_) parts.emplace_back("frozen");
  return fmt::format("{}", fmt::join(parts, ", "));
}

void FlameView::draw(const Canvas& canvas) {
  if (!flames_) return draw_title(canvas, name(), {}, "naming frames…");
  draw_title(canvas, name(), context_.source->describe(*flames_->calls), state());
  const Canvas area = canvas.part(0, 1, canvas.width(), canvas.height() - 2);
  area_ = area.area();
  width_ = std::max(area.width(), 1);
  height_ = std::max(area.height(), 1);

  // A third of the screen stays free for what stands on the selected box.
  const int level = static_cast<int>(flames_->graph[selected_].depth);
  const int lowest = std::max(level + 1 - (height_ - height_ / 3), 0);
  first_level_ = std::clamp(first_level_, lowest, std::max(level - height_ / 3, lowest));
  FlamePainter{flames_->graph, zoom_, width_}.paint(
      area, {selected_, sought_.empty() ? nullptr : &matches_.is_match, first_level_,
             flames_->order == CallOrder::callee});
  draw_selection(canvas.row(canvas.height() - 1));
}

void FlameView::draw_selection(const Canvas& line) const {
  const FlameGraph::Box& box = flames_->graph[selected_];
  const double whole = flames_->graph[FlameGraph::root].total.period;
  if (whole <= 0) {
    line.put(1, 0, "No samples yet", style::faint);
    return;
  }
  const double percent = 100 * box.total.period / whole;
  int x = line.put(0, 0, fmt::format("{:7.2f}%", percent), style::heat(percent));
  if (flames_->order == CallOrder::caller && (box.frame == nullptr || !box.frame->inlined)) {
    const double self = flames_->graph.self_of(selected_).period;
    x = line.put(x, 0, fmt::format("  self {:.2f}%", 100 * self / whole));
  }
  x = line.put(x, 0, fmt::format("  {:.0f} samples  ", box.total.samples));
  if (box.frame == nullptr) return;
  const std::string& object = box.frame->module->name();
  x = line.put(x, 0,
               fitted_label(*box.frame, line.width() - x - std::min(width_of(object), 20) - 2),
               style::strong);
  line.put(x + 2, 0, object, style::faint);
}

}  // namespace hotline::tui

#include "tui/calls/flame_painter.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "tui/calls/call_source.h"

namespace hotline::tui {
namespace {

using analysis::FlameGraph;

constexpr Style flame_box(i16 background) {
  return {.foreground = Colour{16}, .background = Colour{background}};
}

// Without colours, boxes are reversed, so the selected one is what is not.
constexpr Style selected_flame{.bold = true, .underline = true};
constexpr Style unmatched_flame{.foreground = Colour{250}, .background = Colour{238}, .dim = true};
constexpr Style matched_flame = flame_box(213);
constexpr Style neutral_flame = flame_box(250);
constexpr Style waiting_flame = flame_box(141);

// Warm for programs, blue for the kernel, green for a runtime's code, violet for waits, and pale
// for inlined functions. The shade comes from the name, so a function looks the same wherever it
// is.
Style flame_style_of(const analysis::NamedFrame* frame) {
  if (frame != nullptr && binary::ModuleTable::is_wait(frame->frame.module)) return waiting_flame;
  if (frame == nullptr || frame->function.empty() || frame->frame.is_signal ||
      frame->module->kind() == binary::ModuleKind::marker) {
    return neutral_flame;
  }
  using Shades = std::array<i16, 5>;
  Shades shades{202, 208, 209, 214, 220};
  if (frame->inlined) shades = {222, 223, 228, 229, 216};
  if (frame->module->kind() == binary::ModuleKind::jit ||
      frame->module->kind() == binary::ModuleKind::runtime) {
    shades = {77, 113, 114, 120, 149};
  }
  if (frame->frame.mode == records::CpuMode::kernel) shades = {75, 81, 111, 117, 153};
  return flame_box(shades[std::hash<std::string_view>()(frame->function) % shades.size()]);
}

void paint_flame_box(const Canvas& place, const analysis::NamedFrame* frame, Style style,
                     bool selected) {
  // A gap tells neighbours apart where colours do not.
  const Canvas box = place.part(0, 0, place.width() > 2 ? place.width() - 1 : place.width(), 1);
  box.fill(" ", style);
  const int margin = selected ? box.put(0, 0, "▶", style) : 0;
  const int room = box.width() - margin;
  if (room >= 3) box.put(margin, 0, frame != nullptr ? fitted_label(*frame, room) : "all", style);
}

}  // namespace

FlamePainter::Columns FlamePainter::columns_of(Index index) const {
  const FlameGraph::Box& box = graph[index];
  const FlameGraph::Box& whole = graph[zoom];
  if (box.depth <= whole.depth) return {0, graph.contains(index, zoom) ? width : 0};
  const auto column_at = [&](double period) {
    const double share = whole.total.period > 0 ? (period - whole.start) / whole.total.period : 0;
    return static_cast<int>(std::lround(std::clamp(share, 0.0, 1.0) * width));
  };
  return {column_at(box.start), column_at(box.start + box.total.period)};
}

void FlamePainter::paint(const Canvas& canvas, const Look& look) const {
  const auto paint_box = [&](Index index, Columns columns) {
    const FlameGraph::Box& box = graph[index];
    const int level = static_cast<int>(box.depth) - look.first_level;
    if (level < 0 || level >= canvas.height()) return;
    Style style = box.depth < graph[zoom].depth ? unmatched_flame : flame_style_of(box.frame);
    if (look.matches != nullptr) style = (*look.matches)[index] ? matched_flame : unmatched_flame;
    if (index == look.selected) style = selected_flame;
    const int y = look.hanging ? level : canvas.height() - 1 - level;
    paint_flame_box(canvas.part(columns.start, y, columns.end - columns.start, 1), box.frame, style,
                    index == look.selected);
  };

  std::vector<Index> pending{FlameGraph::root};
  while (!pending.empty()) {
    const Index index = pending.back();
    pending.pop_back();
    const Columns columns = columns_of(index);
    if (columns.empty()) continue;
    paint_box(index, columns);
    for (Index child = graph[index].first_child; child < graph[index].end_of_children; ++child) {
      pending.push_back(child);
    }
  }
  // However narrow it is, the selected box is shown.
  if (const Columns columns = columns_of(look.selected); columns.empty()) {
    const int start = std::min(columns.start, width - 1);
    paint_box(look.selected, {start, start + 1});
  }
}

}  // namespace hotline::tui

#include "tui/calls/callers_view.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tui/application.h"
#include "tui/attribution_keys.h"
#include "tui/calls/flame_view.h"

namespace hotline::tui {
namespace {

constexpr int call_bar_column = 29;
constexpr int call_bar_width = 10;
constexpr int call_name_column = call_bar_column + call_bar_width + 2;

int call_object_column(const Canvas& canvas) { return std::max(canvas.width() * 4 / 5, 64); }

}  // namespace

CallersView::CallersView(Application& application, CallContext context,
                         const analysis::NamedFrame& function)
    : View(application, "Callers and callees"),
      context_(std::move(context)),
      trail_{{Role::subject, function}},
      work_(application) {
  bind({key::enter, key::right}, "Go to the selected function", [this] { walk_on(); }, "go to");
  bind(
      {key::left, key::backspace}, "Go back to the previous function", [this] { walk_back(); },
      "previous");
  bind(
      {'a'}, "Annotate the selected function", [this] { context_.annotate(selected()); },
      "annotate");
  bind(
      {flame_key}, "Show it in the flame graph",
      [this, &application] { application.open<FlameView>(context_, selected()); }, "flame");
  bind(own_code_binding(application));
  bind(as_sampled_binding(application));
  bind(runtime_binding(application));
  bind_movement(cursor_);
}

void CallersView::update() {
  const profile::SharedSnapshot snapshot = application().latest<profile::Snapshot>();
  if (!snapshot) return;
  work_.run(
      [source = context_.source, snapshot, attribution = attribution_in(application())] {
        return source->build(snapshot, attribution);
      },
      [this](std::shared_ptr<const FunctionCalls> calls) {
        calls_ = std::move(calls);
        const Entry entry = entries_.empty() ? trail_.back() : entries_[cursor_.index()];
        relist(entry.role, entry.frame);
      });
}

void CallersView::list_entries() {
  const analysis::CallGraph& graph = calls_->graph;
  const analysis::NamedFrame& function = trail_.back().frame;
  const std::optional<size_t> row = graph.row_of(function.identity());
  subject_ = row ? graph.rows()[*row] : analysis::CallGraph::Row{};
  entries_.clear();
  if (row) {
    for (const auto& caller : graph.callers_of(*row)) {
      entries_.push_back({Role::caller, *caller.frame, caller.weight});
    }
  }
  // The heaviest on either side are next to the subject.
  std::ranges::reverse(entries_);
  entries_.push_back({Role::subject, function, subject_.children});
  if (!row) return;
  for (const auto& callee : graph.callees_of(*row)) {
    entries_.push_back({Role::callee, *callee.frame, callee.weight});
  }
}

void CallersView::relist(Role role, const analysis::NamedFrame& selected) {
  const bool same_subject = !entries_.empty();
  list_entries();
  cursor_.resize(entries_.size());
  auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.role == role && entry.frame.identity() == selected.identity();
  });
  if (found == entries_.end()) found = std::ranges::find(entries_, Role::subject, &Entry::role);
  const size_t index = found - entries_.begin();
  same_subject ? cursor_.follow(index) : cursor_.centre(index);
}

void CallersView::walk_on() {
  if (entries_.empty() || entries_[cursor_.index()].role == Role::subject) return;
  trail_.push_back(entries_[cursor_.index()]);
  entries_.clear();
  relist(Role::subject, trail_.back().frame);
}

void CallersView::walk_back() {
  if (trail_.size() == 1) return application().close();
  const Entry left = trail_.back();
  trail_.pop_back();
  entries_.clear();
  relist(left.role, left.frame);
}

const analysis::NamedFrame& CallersView::selected() const {
  return entries_.empty() ? trail_.back().frame : entries_[cursor_.index()].frame;
}

void CallersView::draw(const Canvas& canvas) {
  if (!calls_) return draw_title(canvas, name(), {}, "naming frames…");
  const double whole = std::max(calls_->graph.total().period, 1e-9);
  draw_title(
      canvas, fitted_label(trail_.back().frame, canvas.width() / 2),
      fmt::format("{:.2f}% with callees, {:.2f}% self; {}", 100 * subject_.children.period / whole,
                  100 * subject_.self.period / whole, context_.source->describe(*calls_)));
  canvas.put(9, 2, "  Of all   Of this", style::heading);
  canvas.put(call_name_column, 2, "Function", style::heading);
  canvas.put(call_object_column(canvas), 2, "Object", style::heading);

  const Canvas list = canvas.below(3);
  const auto [first, end] = cursor_.window(list);
  for (size_t index = first; index < end; ++index) {
    const Canvas row = list.row(static_cast<int>(index - first));
    draw_entry(row, index);
    if (index == cursor_.index()) row.restyle(style::selected);
  }
}

void CallersView::draw_entry(const Canvas& row, size_t index) const {
  const auto& [role, frame, weight] = entries_[index];
  const double of_all = weight.period > 0 ? 100 * weight.period / calls_->graph.total().period : 0;
  const double of_subject = weight.period > 0 ? weight.period / subject_.children.period : 0;
  const bool is_subject = role == Role::subject;
  if (!is_subject) row.put(1, 0, role == Role::caller ? "caller" : "callee", style::faint);
  row.put(9, 0, fmt::format("{:7.2f}%", of_all), style::heat(of_all));
  if (!is_subject) {
    row.put(19, 0, fmt::format("{:7.2f}%", 100 * of_subject));
    const int length = static_cast<int>(std::lround(of_subject * call_bar_width));
    row.part(call_bar_column, 0, length, 1).fill("█", style::accent);
  }

  const int column = call_name_column + 2 * static_cast<int>(role);
  const Style style = frame.frame.mode == records::CpuMode::kernel ? style::kernel : style::normal;
  row.put(column, 0, fitted_label(frame, call_object_column(row) - column - 2),
          is_subject ? style::strong : style);
  row.put(call_object_column(row), 0, frame.module->name(), style::faint);
}

}  // namespace hotline::tui

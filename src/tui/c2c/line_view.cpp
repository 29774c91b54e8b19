#include "tui/c2c/line_view.h"

#include <algorithm>

#include "base/error.h"
#include "base/string_tools.h"
#include "text/c2c/findings_text.h"
#include "tui/application.h"

namespace hotline::tui::c2c {

LineView::LineView(Application& application, std::shared_ptr<Session> session, sharing::LineId id)
    : View(application, "A contended cache line"), session_(std::move(session)), id_(id) {
  const auto annotate = [this] {
    session_->setup().annotate(line().accesses[cursor_.index()].site);
  };
  const auto expand_all = [this] {
    for (const auto& access : line().accesses) expanded_.insert(key_of(access));
  };
  bind({'a', key::right}, "Annotate the accessing instruction", annotate, "annotate");
  bind({key::enter, '+', 'e'}, "Show or hide its callers", [this] { toggle_callers(); }, "callers");
  bind({']'}, "Show the finding's next line", [this] { step_to_line(1); });
  bind({'['}, "Show its previous line", [this] { step_to_line(-1); });
  bind({'E'}, "Show all callers", expand_all);
  bind({'C'}, "Hide all callers", [this] { expanded_.clear(); });
  for (Binding& more : session_->common_keys()) bind(more.keys, more.help, more.action, more.hint);
  bind_movement(cursor_);
  update();
}

LineView::AccessKey LineView::key_of(const analysis::c2c::Access& access) {
  return {access.bytes, access.site.symbol, access.site.source_line()};
}

void LineView::toggle_callers() {
  const analysis::c2c::Access& access = line().accesses[cursor_.index()];
  if (!access.callers) throw Error("no callers were sampled", "record with -g");
  if (expanded_.erase(key_of(access)) == 0) expanded_.insert(key_of(access));
}

void LineView::step_to_line(std::ptrdiff_t distance) {
  const std::vector<size_t>& lines = report_->findings[place_.finding].lines;
  if (lines.size() == 1) throw Error("no other line of this finding was sampled enough");
  const std::ptrdiff_t position = std::ranges::find(lines, place_.line) - lines.begin();
  place_.line = lines[(position + distance + std::ssize(lines)) % std::ssize(lines)];
  id_ = line().id;
  cursor_.resize(line().accesses.size());
}

void LineView::update() {
  session_->refresh();
  const SharedReport latest = application().latest<analysis::c2c::Report>();
  const std::optional<analysis::c2c::Report::Place> place = latest->place_of(id_);
  has_faded_ = !place;
  if (has_faded_) {
    if (!report_) throw Error("that line is no longer contended");
    return;
  }
  const std::optional<AccessKey> followed =
      report_ ? std::optional(key_of(line().accesses[cursor_.index()])) : std::nullopt;
  report_ = latest;
  place_ = *place;
  cursor_.resize(line().accesses.size());
  const auto access = std::ranges::find(line().accesses, followed, key_of);
  if (access != line().accesses.end()) cursor_.select(access - line().accesses.begin());
}

void LineView::draw(const Canvas& canvas) {
  const Setup& setup = session_->setup();
  const std::string state = setup.state ? setup.state() : "";
  draw_title(canvas, "hotline c2c", setup.subject, has_faded_ ? "no longer contended" : state);

  std::vector<Line> rows;
  size_t selected = 0;
  size_t selected_end = 0;
  const auto width = static_cast<size_t>(std::max(canvas.width() - 1, 0));
  for (const auto& row :
       text::c2c::lay_out_finding(*report_, place_.finding, place_.line, width, cursor_.size())) {
    if (row.access == cursor_.index()) selected = rows.size();
    rows.push_back(row.spans);
    if (!row.access) continue;
    const analysis::c2c::Access& access = line().accesses[*row.access];
    std::string callers;
    if (access.callers && expanded_.contains(key_of(access))) {
      text::c2c::append_callers(callers, *access.callers, *report_->query.callers);
    }
    for (std::string_view rest = callers; !rest.empty();) {
      rows.push_back({{std::string(take_line(rest))}});
    }
    if (row.access == cursor_.index()) selected_end = rows.size();
  }

  // Each of these scrolls no more than it must, and the last has the final say.
  const Canvas body = canvas.below(2);
  scroll_.resize(rows.size());
  const size_t below = cursor_.index() + 1 == cursor_.size() ? rows.size() : selected_end;
  for (const size_t wanted : {cursor_.index() == 0 ? 0 : selected, below - 1, selected}) {
    scroll_.select(wanted);
    scroll_.window(body);
  }
  const auto [first, end] = scroll_.window(body);
  for (size_t index = first; index < end; ++index) {
    const Canvas row = body.row(static_cast<int>(index - first));
    row.put(1, 0, rows[index]);
    if (index == selected) row.restyle(style::selected);
  }
}

}  // namespace hotline::tui::c2c

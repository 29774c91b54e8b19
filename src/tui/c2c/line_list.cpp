#include "tui/c2c/line_list.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "text/folded_name.h"
#include "tui/application.h"
#include "tui/c2c/line_view.h"

namespace hotline::tui::c2c {
namespace {

constexpr int verdict_column = 1;
constexpr int percent_end = 22;
constexpr int address_end = 42;
constexpr int object_column = 44;
constexpr int fields_column = 62;
constexpr size_t accesses_in_preview = 2;

}  // namespace

LineList::LineList(Application& application, Setup setup)
    : View(application, "Contended cache lines"),
      session_(std::make_shared<Session>(application, std::move(setup))) {
  const auto open_line = [this] { this->application().open<LineView>(session_, selected().id); };
  const auto annotate = [this] { session_->setup().annotate(selected().costliest_access().site); };
  bind({key::enter, 'd', key::right}, "Open the line", open_line, "open");
  bind({'a'}, "Annotate its costliest access", annotate, "annotate");
  for (Binding& more : session_->common_keys()) bind(more.keys, more.help, more.action, more.hint);
  bind_movement(cursor_, [this] { has_moved_ = true; });
}

const analysis::c2c::Line& LineList::selected() const {
  if (cursor_.empty()) throw Error("no line is contended");
  return report_->lines[report_->findings[cursor_.index()].shown];
}

void LineList::update() {
  session_->refresh();
  const SharedReport latest = application().latest<analysis::c2c::Report>();
  if (latest == report_) return;
  const std::optional<sharing::LineId> followed =
      has_moved_ && !cursor_.empty() ? std::optional(selected().id) : std::nullopt;
  report_ = latest;
  cursor_.resize(report_->findings.size());
  if (const auto place = followed ? report_->place_of(*followed) : std::nullopt) {
    cursor_.follow(place->finding);
  }
}

void LineList::draw_row(const Canvas& row, size_t index) const {
  const analysis::c2c::Finding& finding = report_->findings[index];
  const analysis::c2c::Line& line = report_->lines[finding.shown];
  const Span title = text::c2c::verdict_title(finding.verdict);
  row.put(verdict_column, 0, title.text, title.style);
  row.put_right(percent_end, 0, fmt::format("{:.2f}%", finding.percent),
                style::heat(finding.percent));
  row.put_right(address_end, 0,
                finding.line_count > 1 ? fmt::format("{} lines", finding.line_count)
                                       : fmt::format("{:#x}", line.address.value),
                style::faint);
  row.put(object_column, 0, text::folded_name(line.object, fields_column - object_column - 2));
  row.put(fields_column, 0,
          elide(text::c2c::field_list(line), std::max(row.width() - fields_column, 1)));
  if (index == cursor_.index()) row.restyle(style::selected);
}

void LineList::draw(const Canvas& canvas) {
  const Setup& setup = session_->setup();
  draw_title(canvas, "hotline c2c", setup.subject, setup.state ? setup.state() : "");
  canvas.put(1, 1, report_ ? text::c2c::summary_of(*report_) : "Naming the data…");
  const auto width = static_cast<size_t>(std::max(canvas.width() - 1, 0));
  if (cursor_.empty()) {
    if (!report_) return;
    for (int y = 3; const auto& row : text::c2c::lay_out_doubt(*report_, width)) {
      canvas.put(1, y++, row.spans);
    }
    return;
  }

  canvas.put(verdict_column, 3, "Verdict", style::heading);
  canvas.put_right(percent_end, 3, "Share", style::heading);
  canvas.put_right(address_end, 3, "Address", style::heading);
  canvas.put(object_column, 3, "Object", style::heading);
  canvas.put(fields_column, 3, "Fields", style::heading);

  const Canvas body = canvas.below(4);
  const auto [first, end] =
      cursor_.window(body.part(0, 0, body.width(), std::max(body.height() / 3, 1)));
  for (size_t index = first; index < end; ++index) {
    draw_row(body.row(static_cast<int>(index - first)), index);
  }

  int y = static_cast<int>(end - first);
  body.row(y++).fill("─", style::faint);
  const size_t shown = report_->findings[cursor_.index()].shown;
  for (const auto& row :
       text::c2c::lay_out_finding(*report_, cursor_.index(), shown, width, accesses_in_preview)) {
    body.put(1, y++, row.spans);
  }
}

}  // namespace hotline::tui::c2c

#include "tui/diff/contention_list.h"

#include <algorithm>

#include "base/error.h"
#include "text/diff/layout.h"
#include "tui/application.h"
#include "tui/c2c/session.h"
#include "tui/pager.h"

namespace hotline::tui::diff {

ContentionList::ContentionList(Application& application, const analysis::ContentionDiff& diff)
    : View(application, "Changes in contention"), diff_(diff) {
  cursor_.resize(diff.changes.size());
  const auto open_pictures = [this] {
    if (cursor_.empty()) throw Error("no line is contended in either recording");
    this->application().open<Pager>("Old and new",
                                    [this](int width) { return pictures(width, SIZE_MAX); });
  };
  bind({key::enter, key::right}, "Show the line in full, as it was and as it is", open_pictures,
       "open");
  bind_movement(cursor_);
}

std::vector<Line> ContentionList::pictures(int width, size_t most_accesses_a_field) const {
  std::vector<Line> lines;
  for (const analysis::Side side : analysis::both_sides) {
    const std::vector<size_t>& found = diff_.changes[cursor_.index()].found[side].lines;
    lines.push_back({{side == analysis::old_side ? "Old" : "New", style::key},
                     {found.empty() ? "  not contended" : ""}});
    if (!found.empty()) {
      const analysis::c2c::Report& report = diff_.reports[side];
      const auto [finding, line] = *report.place_of(report.lines[found.front()].id);
      for (const auto& row : text::c2c::lay_out_finding(
               report, finding, line, std::max(width - 1, 0), most_accesses_a_field)) {
        lines.push_back(row.spans);
      }
    }
    lines.emplace_back();
  }
  return lines;
}

void ContentionList::draw(const Canvas& canvas) {
  draw_title(canvas, "hotline diff");
  int y = 1;
  for (const auto& total : text::diff::contention_totals(diff_)) {
    canvas.put(1, y++, total);
  }
  if (cursor_.empty()) return;
  canvas.put(1, y++, text::diff::noise_legend, style::faint);
  canvas.put(0, y++, text::diff::contention_heading());
  const auto [first, end] =
      cursor_.window(canvas.part(0, y, canvas.width(), std::max((canvas.height() - y) / 3, 1)));
  for (size_t index = first; index < end; ++index) {
    const Canvas row = canvas.row(y++);
    row.put(0, 0, text::diff::contention_row(diff_.changes[index]));
    if (index == cursor_.index()) row.restyle(style::selected);
  }
  canvas.row(y++).fill("─", style::faint);
  for (const Line& line : pictures(canvas.width(), 1)) canvas.put(1, y++, line);
}

}  // namespace hotline::tui::diff

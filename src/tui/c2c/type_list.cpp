#include "tui/c2c/type_list.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "text/c2c/type_layout.h"
#include "text/folded_name.h"
#include "tui/application.h"
#include "tui/pager.h"

namespace hotline::tui::c2c {

using analysis::c2c::MemberHeat;
using analysis::c2c::TypeProfile;

TypeList::TypeList(Application& application, std::function<TypeProfile()> read)
    : View(application, "Time by structure"), work_(application) {
  bind({key::enter, key::right}, "Show the whole layout", [this] { open_layout(); }, "layout");
  bind_movement(cursor_);
  work_.run(std::move(read), [this](TypeProfile profile) {
    profile_ = std::move(profile);
    cursor_.resize(profile_->types.size());
  });
}

void TypeList::open_layout() {
  if (cursor_.empty()) throw Error("there is no structure to show");
  const TypeProfile one{profile_->is_time, 0, {profile_->types[cursor_.index()]}};
  application().open<Pager>(
      "Layout", [one](int width) { return text::c2c::lay_out_type(one, 0, std::max(width, 0)); });
}

void TypeList::draw(const Canvas& canvas) {
  constexpr int share_end = 9;
  constexpr int size_end = 17;
  constexpr int name_column = 19;
  constexpr int member_column = 53;
  draw_title(canvas, "Time by structure");
  canvas.put(1, 1, profile_ ? text::c2c::summary_of(*profile_) : "Naming the data…");
  if (cursor_.empty()) return;

  canvas.put_right(share_end, 3, "Share", style::heading);
  canvas.put_right(size_end, 3, "Size", style::heading);
  canvas.put(name_column, 3, "Structure", style::heading);
  canvas.put(member_column, 3, "Hottest member", style::heading);
  const Canvas body = canvas.below(4);
  const auto [first, end] =
      cursor_.window(body.part(0, 0, body.width(), std::max(body.height() / 3, 1)));
  int y = 0;
  for (size_t index = first; index < end; ++index) {
    const analysis::c2c::TypeHeat& type = profile_->types[index];
    const Canvas row = body.row(y++);
    row.put_right(share_end, 0, fmt::format("{:.2f}%", type.percent), style::heat(type.percent));
    row.put_right(size_end, 0, std::to_string(type.size), style::faint);
    row.put(name_column, 0, text::folded_name(type.name, member_column - name_column - 2));
    row.put(member_column, 0,
            std::ranges::max_element(type.members, {}, &MemberHeat::percent)->name);
    if (index == cursor_.index()) row.restyle(style::selected);
  }
  body.row(y++).fill("─", style::faint);
  for (const Line& row :
       text::c2c::lay_out_type(*profile_, cursor_.index(), std::max(canvas.width() - 1, 0))) {
    body.put(1, y++, row);
  }
}

}  // namespace hotline::tui::c2c

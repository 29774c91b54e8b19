#include "tui/menu.h"

#include <algorithm>
#include <utility>

#include "tui/application.h"

namespace hotline::tui {
namespace {

// Returns the inside.
Canvas draw_menu_box(const Canvas& box, const std::string& title) {
  const int right = box.width() - 1;
  const int bottom = box.height() - 1;
  box.fill("│", style::accent);
  box.row(0).fill("─", style::accent);
  box.row(bottom).fill("─", style::accent);
  box.put(0, 0, "┌", style::accent);
  box.put(right, 0, "┐", style::accent);
  box.put(0, bottom, "└", style::accent);
  box.put(right, bottom, "┘", style::accent);
  box.put(2, 0, " " + elide(title, box.width() - 6) + " ", style::strong);
  const Canvas inside = box.part(1, 1, box.width() - 2, box.height() - 2);
  inside.fill(" ");
  return inside;
}

}  // namespace

Menu::Menu(Application& application, std::string title, std::vector<MenuItem> items,
           size_t selected)
    : View(application, std::move(title)), items_(std::move(items)) {
  cursor_.resize(items_.size());
  cursor_.select(selected);
  for (size_t index = 0; index < items_.size(); ++index) {
    const MenuItem& item = items_[index];
    if (item.shortcut) bind({item.shortcut}, item.label, [this, index] { choose(index); });
  }
  bind({key::enter, key::right}, "Choose", [this] { choose(cursor_.index()); }, "choose");
  bind({key::escape}, "Close the menu", [&application] { application.close(); }, "close");
  bind_movement(cursor_);
}

void Menu::choose(size_t index) {
  application().close();
  if (index < items_.size()) items_[index].action();
}

void Menu::draw(const Canvas& canvas) {
  const bool shortcuts = std::ranges::any_of(items_, &MenuItem::shortcut);
  const int indent = shortcuts ? 4 : 1;
  int width = width_of(name()) + 6;
  for (const MenuItem& item : items_) width = std::max(width, indent + width_of(item.label) + 4);
  width = std::min(width, canvas.width());
  const int height = std::min(static_cast<int>(items_.size()) + 2, canvas.height());
  const Canvas inside = draw_menu_box(
      canvas.part((canvas.width() - width) / 2, (canvas.height() - height) / 2, width, height),
      name());

  const auto [first, end] = cursor_.window(inside);
  for (size_t index = first; index < end; ++index) {
    const Canvas row = inside.row(static_cast<int>(index - first));
    row.put(1, 0, typed_text(items_[index].shortcut), style::key);
    row.put(indent, 0, elide(items_[index].label, row.width() - indent - 1));
    if (index == cursor_.index()) row.restyle(style::selected);
  }
}

}  // namespace hotline::tui

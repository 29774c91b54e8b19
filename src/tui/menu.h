#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tui/view.h"

namespace hotline::tui {

struct MenuItem {
  std::string label;
  std::function<void()> action;  // Runs once the menu has closed.
  Key shortcut = 0;
};

// A box of choices over the view beneath: application.open<Menu>("Title", items).
class Menu : public View {
 public:
  Menu(Application& application, std::string title, std::vector<MenuItem> items,
       size_t selected = 0);

  bool is_overlay() const override { return true; }
  void draw(const Canvas& canvas) override;

 private:
  void choose(size_t index);

  std::vector<MenuItem> items_;
  ListCursor cursor_;
};

}  // namespace hotline::tui

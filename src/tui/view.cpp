#include "tui/view.h"

#include <algorithm>
#include <utility>

#include "tui/application.h"

namespace hotline::tui {
namespace {

Line hint_for(Key key, const std::string& hint) {
  return {{key_name(key), style::key}, {" " + hint + "  ", style::faint}};
}

}  // namespace

View::View(Application& application, std::string name)
    : application_(application), name_(std::move(name)) {}

void View::draw_footer(const Canvas& canvas) {
  const Line help = hint_for('h', "help");
  int x = 1;
  for (const Binding& binding : bindings_) {
    if (binding.hint.empty()) continue;
    const Line hint = hint_for(binding.keys.front(), binding.hint);
    if (x + width_of(hint) + width_of(help) - 2 <= canvas.width()) x = canvas.put(x, 0, hint);
  }
  canvas.put(x, 0, help);
}

bool View::handle(Key key) { return dispatch(bindings_, key); }

void View::bind(std::vector<Key> keys, std::string help, std::function<void()> action,
                std::string hint) {
  bindings_.push_back({std::move(keys), std::move(help), std::move(action), std::move(hint)});
}

void View::bind_movement(ListCursor& cursor, const std::function<void()>& after_move) {
  const auto then_tell = [&after_move](auto move) {
    return [move, after_move] {
      move();
      if (after_move) after_move();
    };
  };
  bind({key::up}, "Previous row", then_tell([&cursor] { cursor.move(-1); }));
  bind({key::down}, "Next row", then_tell([&cursor] { cursor.move(1); }));
  bind({key::page_up}, "Previous page", then_tell([&cursor] { cursor.move_pages(-1); }));
  bind({key::page_down, key::space}, "Next page", then_tell([&cursor] { cursor.move_pages(1); }));
  bind({key::home}, "First row", then_tell([&cursor] { cursor.select(0); }));
  bind({key::end}, "Last row", then_tell([&cursor] { cursor.select(cursor.size()); }));
  bind({key::click}, "Select the row, or open the selected one", [this, &cursor, after_move] {
    const std::optional<size_t> row = cursor.row_at(application_.pointer());
    if (row == cursor.index()) {
      handle(key::enter);
    } else if (row) {
      cursor.select(*row);
      if (after_move) after_move();
    }
  });
}

bool dispatch(const std::vector<Binding>& bindings, Key key) {
  const auto found = std::ranges::find_if(
      bindings, [key](const Binding& binding) { return std::ranges::count(binding.keys, key); });
  if (found == bindings.end()) return false;
  found->action();
  return true;
}

void draw_title(const Canvas& canvas, std::string_view subject, std::string_view details,
                std::string_view state) {
  const int room = canvas.width() - 2 - (state.empty() ? 0 : width_of(state) + 2);
  const int end = canvas.put(1, 0, elide(subject, room), style::strong);
  canvas.put(end + 2, 0, elide(details, room - end - 1));
  canvas.put_right(canvas.width() - 1, 0, state, style::accent);
}

}  // namespace hotline::tui

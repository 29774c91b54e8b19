#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "tui/canvas.h"
#include "tui/key.h"
#include "tui/list_cursor.h"

namespace hotline::tui {

class Application;

struct Binding {
  std::vector<Key> keys;
  std::string help;  // "Annotate the function". Empty for one that help does not list.
  std::function<void()> action;
  std::string hint;  // "annotate", for the few that earn a place on the last line.
};

// One screen of the interface. Its constructor binds its keys, and dispatch, the help page and the
// hint line all come from that table. Keys that it leaves unbound go to the application: `h`, `?`
// and F1 for help, `!` for notices, and `q`, Esc and Left to go back.
//
// Everything here runs on the screen's thread and must be quick: give the rest to a Background.
// An Error thrown by an action is shown on the status line.
class View {
 public:
  View(Application& application, std::string name);
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  virtual ~View() = default;

  // Called before the view is first drawn, and then whenever it is on screen and data has been
  // published since the last call. Fetch it with application().latest<T>().
  virtual void update() {}

  // The canvas is blank, and may have any size, even none.
  virtual void draw(const Canvas& canvas) = 0;
  // The last line. By default, the hints.
  virtual void draw_footer(const Canvas& canvas);
  // The view beneath is kept up to date, and drawn first.
  virtual bool is_overlay() const { return false; }

  // False if the key means nothing here.
  virtual bool handle(Key key);

  const std::string& name() const { return name_; }
  const std::vector<Binding>& bindings() const { return bindings_; }

 protected:
  Application& application() const { return application_; }

  // Of two bindings for one key, the first wins.
  void bind(std::vector<Key> keys, std::string help, std::function<void()> action,
            std::string hint = {});
  void bind(Binding binding) { bindings_.push_back(std::move(binding)); }
  // Up, Down, PgUp, PgDn, Space, Home and End. A click selects a row, and a second is Enter.
  void bind_movement(ListCursor& cursor, const std::function<void()>& after_move = {});

 private:
  Application& application_;
  std::string name_;
  std::vector<Binding> bindings_;
};

// Runs the first binding that has the key. False if none has.
bool dispatch(const std::vector<Binding>& bindings, Key key);

// A view's first line: its subject in bold, details after it, and `state` at the right edge.
void draw_title(const Canvas& canvas, std::string_view subject, std::string_view details = {},
                std::string_view state = {});

}  // namespace hotline::tui

#pragma once

#include <functional>
#include <string>

#include "tui/view.h"

namespace hotline::tui {

// Reads a line of text on the last line of the screen: application.open<Prompt>("Search", find).
// Enter closes it and then calls `accept`; Esc only closes it.
class Prompt : public View {
 public:
  using Handler = std::function<void(const std::string&)>;

  // `preview` is called after each edit, and with the initial text if the user gives up.
  Prompt(Application& application, std::string label, Handler accept, std::string initial = {},
         Handler preview = {});

  bool is_overlay() const override { return true; }
  bool handle(Key key) override;
  void draw(const Canvas& /*canvas*/) override {}
  void draw_footer(const Canvas& canvas) override;

 private:
  void set_text(std::string text);

  std::string text_;
  Handler preview_;
};

}  // namespace hotline::tui

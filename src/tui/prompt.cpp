#include "tui/prompt.h"

#include <algorithm>
#include <utility>

#include "tui/application.h"

namespace hotline::tui {
namespace {

std::string without_last_character(std::string text) {
  const auto continues = [](char byte) { return (byte & 0xc0) == 0x80; };
  while (!text.empty() && continues(text.back())) text.pop_back();
  if (!text.empty()) text.pop_back();
  return text;
}

}  // namespace

Prompt::Prompt(Application& application, std::string label, Handler accept, std::string initial,
               Handler preview)
    : View(application, std::move(label)), text_(std::move(initial)), preview_(std::move(preview)) {
  bind({key::enter}, "Accept", [this, &application, accept = std::move(accept)] {
    application.close();
    accept(text_);
  });
  bind({key::escape}, "Give up", [this, &application, initial = text_] {
    application.close();
    set_text(initial);
  });
  bind({key::backspace}, "Erase a character", [this] { set_text(without_last_character(text_)); });
  bind({key::control('u')}, "Erase everything", [this] { set_text({}); });
}

bool Prompt::handle(Key key) {
  if (!View::handle(key)) set_text(text_ + typed_text(key));
  return true;
}

void Prompt::set_text(std::string text) {
  if (text == text_) return;
  text_ = std::move(text);
  if (preview_) preview_(text_);
}

void Prompt::draw_footer(const Canvas& canvas) {
  const Line line = {{name() + ": ", style::key}, {text_}, {" ", style::selected}};
  canvas.put(std::min(1, canvas.width() - width_of(line)), 0, line);
}

}  // namespace hotline::tui

#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tui/view.h"

namespace hotline::tui {

// Text to scroll through and search: application.open<Pager>("Title", text).
class Pager : public View {
 public:
  // Makes the lines anew for each width, so that they can wrap.
  using Layout = std::function<std::vector<Line>(int width)>;

  Pager(Application& application, std::string title, Layout layout);
  // Tabs are expanded, and long lines scroll sideways.
  Pager(Application& application, std::string title, std::string_view text);

  void draw(const Canvas& canvas) override;

 protected:
  // For text that is ready only later.
  void show(Layout layout);

 private:
  void scroll(std::ptrdiff_t lines);
  void find_from(size_t line);

  Layout layout_;
  std::vector<Line> lines_;
  int width_ = -1;
  int height_ = 1;
  size_t first_ = 0;
  int column_ = 0;
  std::string sought_;
  size_t found_ = std::string::npos;
};

// `label`, then `text` wrapped to `width` with its later lines indented to match.
void append_paragraph(std::vector<Line>& lines, const Span& label, std::string_view text,
                      int width);

}  // namespace hotline::tui

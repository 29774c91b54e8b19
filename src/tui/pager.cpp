#include "tui/pager.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/string_tools.h"
#include "tui/application.h"
#include "tui/prompt.h"

namespace hotline::tui {
namespace {

constexpr int sideways_step = 16;

std::string without_tabs(std::string_view line) {
  constexpr int tab_stop = 8;
  std::string expanded;
  for (const char byte : line) {
    if (byte == '\t') {
      expanded.append(tab_stop - width_of(expanded) % tab_stop, ' ');
    } else {
      expanded += byte;
    }
  }
  return expanded;
}

}  // namespace

Pager::Pager(Application& application, std::string title, Layout layout)
    : View(application, std::move(title)), layout_(std::move(layout)) {
  const auto go_left = [this, &application] {
    if (column_ == 0) application.close();
    column_ = std::max(column_ - sideways_step, 0);
  };
  const auto search = [this](const std::string& text) {
    sought_ = text;
    find_from(first_);
  };
  bind({key::up}, "Scroll up", [this] { scroll(-1); });
  bind({key::down, key::enter}, "Scroll down", [this] { scroll(1); });
  bind({key::page_up}, "Previous page", [this] { scroll(-height_); });
  bind({key::page_down, key::space}, "Next page", [this] { scroll(height_); }, "page");
  bind({key::home}, "First line", [this] { first_ = 0; });
  bind({key::end}, "Last line", [this] { scroll(std::ssize(lines_)); });
  bind({key::right}, "Scroll right", [this] { column_ += sideways_step; });
  bind({key::left}, "Scroll left, or go back", go_left);
  bind(
      {'/'}, "Search", [&application, search] { application.open<Prompt>("Search", search); },
      "search");
  bind({'n'}, "Next match", [this] { find_from(found_ + 1); });
  bind({'q'}, "Go back", [&application] { application.close(); }, "back");
}

Pager::Pager(Application& application, std::string title, std::string_view text)
    : Pager(application, std::move(title), Layout()) {
  while (!text.empty()) lines_.push_back({{without_tabs(take_line(text))}});
}

void Pager::show(Layout layout) {
  layout_ = std::move(layout);
  width_ = -1;
}

void Pager::draw(const Canvas& canvas) {
  if (layout_ && std::exchange(width_, canvas.width()) != canvas.width()) {
    lines_ = layout_(width_ - 2);
  }
  const Canvas page = canvas.below(2);
  height_ = std::max(page.height(), 1);
  scroll(0);
  const size_t end = std::min(first_ + height_, lines_.size());
  const bool fits = end - first_ == lines_.size();
  draw_title(canvas, name(), {},
             fits ? "" : fmt::format("lines {}-{} of {}", first_ + 1, end, lines_.size()));
  for (size_t index = first_; index < end; ++index) {
    const Canvas row = page.row(static_cast<int>(index - first_));
    row.put(1 - column_, 0, lines_[index]);
    if (index == found_) row.restyle(style::selected);
  }
}

void Pager::scroll(std::ptrdiff_t lines) {
  const std::ptrdiff_t last = std::max<std::ptrdiff_t>(std::ssize(lines_) - height_, 0);
  first_ = std::clamp<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(first_) + lines, 0, last);
}

void Pager::find_from(size_t line) {
  if (sought_.empty()) return;
  const auto matches = [this](const Span& span) {
    return span.text.find(sought_) != std::string::npos;
  };
  for (size_t step = 0; step < lines_.size(); ++step) {
    const size_t index = (line + step) % lines_.size();
    if (std::ranges::none_of(lines_[index], matches)) continue;
    first_ = found_ = index;
    scroll(-height_ / 2);
    return;
  }
  application().warn("No line contains '" + sought_ + "'");
}

void append_paragraph(std::vector<Line>& lines, const Span& label, std::string_view text,
                      int width) {
  const int indent = width_of(label.text);
  Span margin = label;
  for (std::string& part : wrap(text, width - indent)) {
    lines.push_back({std::exchange(margin, {std::string(indent, ' ')}), {std::move(part)}});
  }
}

}  // namespace hotline::tui

#pragma once

#include <memory>

#include "tui/c2c/session.h"

namespace hotline::tui::c2c {

// The findings, worst first, above a preview of the selected one.
class LineList final : public View {
 public:
  LineList(Application& application, Setup setup);

  void update() override;
  void draw(const Canvas& canvas) override;

 private:
  // The line that the selected finding shows.
  const analysis::c2c::Line& selected() const;
  void draw_row(const Canvas& row, size_t index) const;

  std::shared_ptr<Session> session_;
  SharedReport report_;
  ListCursor cursor_;
  bool has_moved_ = false;
};

}  // namespace hotline::tui::c2c

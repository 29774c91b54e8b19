#pragma once

#include <memory>
#include <set>
#include <string>
#include <tuple>

#include "tui/c2c/session.h"

namespace hotline::tui::c2c {

// One line of a finding in full, with a cursor on its accesses, whose callers expand.
class LineView final : public View {
 public:
  LineView(Application& application, std::shared_ptr<Session> session, sharing::LineId id);

  void update() override;
  void draw(const Canvas& canvas) override;

 private:
  // Names an access in every report of a run.
  using AccessKey = std::tuple<sharing::ByteRange, std::string, std::string>;

  const analysis::c2c::Line& line() const { return report_->lines[place_.line]; }
  static AccessKey key_of(const analysis::c2c::Access& access);
  void toggle_callers();
  void step_to_line(std::ptrdiff_t distance);

  std::shared_ptr<Session> session_;
  sharing::LineId id_;
  SharedReport report_;  // The last that had the line.
  analysis::c2c::Report::Place place_;
  bool has_faded_ = false;
  ListCursor cursor_;  // Among the accesses.
  ListCursor scroll_;  // Among the rows.
  std::set<AccessKey> expanded_;
};

}  // namespace hotline::tui::c2c

#pragma once

#include <functional>
#include <optional>

#include "analysis/c2c/type_profile.h"
#include "tui/background.h"
#include "tui/view.h"

namespace hotline::tui::c2c {

// The structures that take most time, above the layout of the selected one.
class TypeList final : public View {
 public:
  // `read` runs in the background, and must own all that it uses.
  TypeList(Application& application, std::function<analysis::c2c::TypeProfile()> read);

  void draw(const Canvas& canvas) override;

 private:
  void open_layout();

  std::optional<analysis::c2c::TypeProfile> profile_;
  ListCursor cursor_;
  Background work_;
};

}  // namespace hotline::tui::c2c

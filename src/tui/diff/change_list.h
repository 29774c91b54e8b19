#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/comparison.h"
#include "text/diff/layout.h"
#include "tui/background.h"
#include "tui/view.h"

namespace hotline::tui::diff {

struct Setup {
  std::shared_ptr<analysis::Comparison> comparison;
  analysis::DiffQuery query;
  size_t event = 0;  // Among those that are compared.
  bool has_stacks = false;
  std::function<void(analysis::Side, size_t event, const analysis::SampledCode&)> annotate;
};

// Objects, functions or source lines, with the largest change first.
class ChangeList final : public View {
 public:
  ChangeList(Application& application, Setup setup);

  void update() override;
  void draw(const Canvas& canvas) override;

 private:
  void bind_keys();
  void compare();
  void list_rows();
  const analysis::DiffRow& selected() const;
  void open_selected();
  void annotate(analysis::Side side);
  void change_children();
  void change_event(size_t step);
  void ask_search();
  std::string state() const;

  Setup setup_;
  std::optional<analysis::ProfileDiff> diff_;  // The last answer, while the next is sought.
  std::optional<text::diff::ChangeTable> table_;
  int table_width_ = 0;
  std::vector<const analysis::DiffRow*> rows_;
  bool hides_noise_ = false;
  std::string sought_;
  ListCursor cursor_;
  Background work_;
};

}  // namespace hotline::tui::diff

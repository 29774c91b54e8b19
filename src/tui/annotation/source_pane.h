#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "analysis/annotation/source_page.h"
#include "tui/annotation/code_pane.h"
#include "tui/annotation/session.h"

namespace hotline::tui {

// One function as it was written, or one inlined copy of one, with the cost of each line.
class SourcePane final : public CodePane {
 public:
  explicit SourcePane(const AnnotationSession& session) : session_(session) {}

  // Newer counts keep the page and the cursor. Another source clears them.
  void show(std::shared_ptr<const analysis::Annotation> annotation);

  // These need an annotation that has lines.
  void open(analysis::InlineScope scope);
  void go_to(analysis::PlaceIndex place);
  void draw(const Canvas& canvas, bool focused);

  // None on a line without code.
  std::optional<analysis::PlaceIndex> selected() const;

 private:
  std::vector<size_t> rows_by_heat() const override;
  std::string text_of_row(size_t row) const override;

  double heat_of(const analysis::SourcePageRow& row) const;
  std::string title(int width) const;
  void draw_row(const Canvas& line, size_t index, int rule, bool focused) const;

  const AnnotationSession& session_;
  std::shared_ptr<const analysis::Annotation> annotation_;
  std::optional<analysis::InlineScope> scope_;
  std::vector<analysis::SourcePageRow> rows_;
  ListCursor::Window window_{};
};

}  // namespace hotline::tui

#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "text/annotation/listing_format.h"
#include "tui/annotation/code_pane.h"
#include "tui/annotation/session.h"

namespace hotline::tui {

// The instructions, with their costs and control flow, and perhaps source lines between them.
class AssemblyPane final : public CodePane {
 public:
  explicit AssemblyPane(const AnnotationSession& session) : session_(session) {}

  // Call it first, and again whenever either changes. The cursor stays on its instruction.
  void show(std::shared_ptr<const analysis::Annotation> annotation, bool interleaved);

  // On a source row, the instruction beneath it.
  analysis::InstructionIndex selected() const { return rows_[cursor_.index()].instruction; }
  bool is_on_source_row() const { return rows_[cursor_.index()].is_source; }
  void centre_on(analysis::InstructionIndex instruction) { cursor_.centre(row_of(instruction)); }

  // The instructions under `marked` get a bar.
  void draw(const Canvas& canvas, bool focused, std::optional<analysis::PlaceIndex> marked);

 private:
  std::vector<size_t> rows_by_heat() const override;
  std::string text_of_row(size_t row) const override;

  size_t row_of(analysis::InstructionIndex instruction) const;
  void draw_instruction(const Canvas& code, const text::ListingFormat& format,
                        analysis::InstructionIndex index, Style heat) const;
  void draw_source_row(const Canvas& code, const text::ListingFormat& format,
                       analysis::InstructionIndex index) const;
  bool shows_hint(analysis::InstructionIndex index) const;
  std::string remark_on(analysis::InstructionIndex index) const;
  void draw_jump_arrow(const Canvas& gutter, ListCursor::Window window) const;

  const AnnotationSession& session_;
  std::shared_ptr<const analysis::Annotation> annotation_;
  bool interleaved_ = false;
  std::vector<text::ListingRow> rows_;
};

}  // namespace hotline::tui

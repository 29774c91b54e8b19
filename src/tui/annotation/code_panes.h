#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "tui/annotation/assembly_pane.h"
#include "tui/annotation/source_pane.h"

namespace hotline::tui {

// The assembly and the source of one function: which of them has the keys, how the other follows
// it, and the way back from each step that was taken within the function.
class CodePanes {
 public:
  explicit CodePanes(const AnnotationSession& session)
      : session_(session), assembly_(session), source_(session) {}

  // Opens a function at an address, or else at its hottest instruction.
  void open(std::shared_ptr<const analysis::Annotation> annotation, std::optional<ElfAddress> at);
  // Newer counts for the same function, or its source at last.
  void refresh(std::shared_ptr<const analysis::Annotation> annotation);

  CodePane& focused();
  bool is_in_source() const { return in_source_; }
  analysis::InstructionIndex instruction() const { return assembly_.selected(); }
  std::optional<analysis::PlaceIndex> place() const { return source_.selected(); }

  // Needs an annotation that has lines.
  void switch_focus();
  // Has the other pane follow, once the focused one's cursor has moved.
  void follow();

  // Steps, which retrace() takes back. It returns false once there are none.
  void jump_to(analysis::InstructionIndex instruction);
  void descend_into(analysis::InlineScope scope);
  void show_instructions();
  bool retrace();

  bool has_room_for_both() const;
  void draw(const Canvas& canvas);

 private:
  struct Step {
    analysis::InstructionIndex instruction;
    std::optional<analysis::PlaceIndex> place;  // If it was taken from the source.
  };

  bool shows_both() const;
  void lay_out();
  void remember_position();

  const AnnotationSession& session_;
  std::shared_ptr<const analysis::Annotation> annotation_;
  AssemblyPane assembly_;
  SourcePane source_;
  bool in_source_ = false;
  int width_ = 0;
  std::vector<Step> path_;
};

}  // namespace hotline::tui

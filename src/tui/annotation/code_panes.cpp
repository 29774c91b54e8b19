#include "tui/annotation/code_panes.h"

#include <utility>

namespace hotline::tui {

void CodePanes::open(std::shared_ptr<const analysis::Annotation> annotation,
                     std::optional<ElfAddress> at) {
  in_source_ = false;
  path_.clear();
  annotation_ = nullptr;
  refresh(std::move(annotation));
  if (const auto index = at ? annotation_->listing->index_of(*at) : std::nullopt) {
    assembly_.centre_on(*index);
  } else {
    assembly_.go_to_hottest();
  }
  follow();
  if (!in_source_) return;
  source_.go_to_hottest();
  follow();
}

void CodePanes::refresh(std::shared_ptr<const analysis::Annotation> annotation) {
  const bool other_source = !annotation_ || annotation_->source != annotation->source;
  const std::optional<ElfAddress> selected =
      annotation_ ? std::optional(annotation_->listing->instructions[instruction()].address)
                  : std::nullopt;
  annotation_ = std::move(annotation);
  source_.show(annotation_);
  lay_out();
  if (!other_source) return;
  in_source_ = false;
  std::erase_if(path_, [](const Step& step) { return step.place.has_value(); });
  // A live run finds more lines of a function that has only source.
  if (annotation_->listing->is_only_source() && annotation_->has_lines()) {
    assembly_.centre_on(selected ? annotation_->listing->index_of(*selected).value_or(0) : 0);
    switch_focus();
  }
  follow();
}

CodePane& CodePanes::focused() {
  if (in_source_) return source_;
  return assembly_;
}

void CodePanes::switch_focus() {
  in_source_ = !in_source_;
  if (in_source_) source_.go_to(annotation_->source->home_of(instruction()));
  follow();
}

void CodePanes::follow() {
  if (!annotation_->has_lines()) return;
  const analysis::SourceMap& source = *annotation_->source;
  if (!in_source_) {
    source_.go_to(source.origins[instruction()].written);
  } else if (place() && !source.is_under(instruction(), *place())) {
    assembly_.centre_on(
        analysis::hottest_under(*annotation_, *place(), session_.style.percent_type));
  }
}

void CodePanes::remember_position() {
  path_.push_back({instruction(), in_source_ ? place() : std::nullopt});
}

void CodePanes::jump_to(analysis::InstructionIndex instruction) {
  remember_position();
  assembly_.centre_on(instruction);
  follow();
}

void CodePanes::descend_into(analysis::InlineScope scope) {
  if (!annotation_->has_lines()) return;
  remember_position();
  source_.open(scope);
  source_.go_to_hottest();
  follow();
}

void CodePanes::show_instructions() {
  remember_position();
  switch_focus();
}

bool CodePanes::retrace() {
  if (path_.empty()) return false;
  const Step step = path_.back();
  path_.pop_back();
  in_source_ = step.place.has_value();
  assembly_.centre_on(step.instruction);
  if (step.place) source_.go_to(*step.place);
  follow();
  return true;
}

bool CodePanes::has_room_for_both() const {
  constexpr int least_width = 150;
  return width_ >= least_width;
}

bool CodePanes::shows_both() const {
  return session_.side_by_side && !annotation_->listing->is_only_source() && has_room_for_both() &&
         annotation_->has_lines() && (session_.style.source || in_source_);
}

void CodePanes::lay_out() { assembly_.show(annotation_, session_.style.source && !shows_both()); }

void CodePanes::draw(const Canvas& canvas) {
  width_ = canvas.width();
  lay_out();
  if (shows_both()) {
    const int middle = width_ * 11 / 20;
    source_.draw(canvas.part(0, 0, middle, canvas.height()), in_source_);
    canvas.part(middle, 0, 1, canvas.height()).fill("┃", style::faint);
    assembly_.draw(canvas.part(middle + 1, 0, width_ - middle - 1, canvas.height()), !in_source_,
                   place());
  } else if (in_source_) {
    source_.draw(canvas, true);
  } else {
    assembly_.draw(canvas, true, std::nullopt);
  }
}

}  // namespace hotline::tui

#include "tui/annotation/annotation_view.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/error.h"
#include "text/folded_name.h"
#include "tui/annotation/annotation_captions.h"
#include "tui/application.h"
#include "tui/attribution_keys.h"

namespace hotline::tui {

AnnotationView::AnnotationView(Application& application, std::shared_ptr<AnnotationSession> session,
                               analysis::AnnotationRequest request, std::optional<ElfAddress> at)
    : View(application, "annotation"),
      session_(std::move(session)),
      request_(std::move(request)),
      opening_address_(at),
      panes_(*session_),
      counting_(application),
      source_loading_(application),
      ranking_(application),
      scripting_(application) {
  bind_navigation();
  bind_listing_style();
  bind_actions();
}

void AnnotationView::update() {
  profile::SharedSnapshot latest = application().latest<profile::Snapshot>();
  const bool as_sampled = attribution_in(application()).as_sampled;
  if (std::exchange(request_.as_sampled, as_sampled) == as_sampled && latest == snapshot_) return;
  snapshot_ = std::move(latest);
  if (failure_.empty()) recount();
}

void AnnotationView::recount() {
  const auto count = [session = session_, snapshot = snapshot_,
                      request = request_]() -> Lookup<analysis::Annotation> {
    try {
      return session->annotator.annotate(snapshot, request, analysis::WithSource::if_loaded);
    } catch (const Error& error) {
      return Miss{error.message()};
    }
  };
  counting_.run(count, [this](Lookup<analysis::Annotation> annotation) {
    if (annotation) {
      receive(std::move(*annotation));
    } else {
      annotation_ = nullptr;
      failure_ = annotation.miss().reason;
    }
    replay_typed_ahead();
  });
}

void AnnotationView::replay_typed_ahead() {
  for (const Key key : std::exchange(typed_ahead_, {})) application().press(key);
}

void AnnotationView::receive(analysis::Annotation annotation) {
  // A live run may find more copies of an inlined function, and then its listing is another.
  const bool is_first = !annotation_ || annotation_->listing->hosts != annotation.listing->hosts;
  if (is_first && annotation_) wants_source_pane_ = panes_.is_in_source();
  const bool gains_source = annotation.source && (!annotation_ || !annotation_->source);
  if (gains_source && annotation.listing->function.written != nullptr) {
    wants_source_pane_ |=
        std::ranges::any_of(annotation.source->files, &analysis::SourceFile::found);
  }
  annotation_ = std::make_shared<const analysis::Annotation>(std::move(annotation));
  if (is_first) {
    panes_.open(annotation_, std::exchange(opening_address_, std::nullopt));
  } else {
    panes_.refresh(annotation_);
  }
  if (!annotation_->source) {
    load_source();
  } else if (std::exchange(wants_source_pane_, false) && !panes_.is_in_source()) {
    switch_pane();
  }
}

void AnnotationView::load_source() {
  if (source_loading_.busy()) return;
  source_loading_.run(
      [session = session_, snapshot = snapshot_, request = request_] {
        return session->annotator.annotate(snapshot, request, analysis::WithSource::yes);
      },
      [this](const analysis::Annotation& /*of an older snapshot*/) { recount(); });
}

void AnnotationView::change_function(analysis::FunctionRef function) {
  wants_source_pane_ = annotation_ && panes_.is_in_source();
  request_.function = function;
  annotation_ = nullptr;
  failure_.clear();
  stop_script();
  counting_.cancel();
  source_loading_.cancel();
  recount();
}

void AnnotationView::stop_script() {
  std::exchange(script_stop_, std::stop_source()).request_stop();
  scripting_.cancel();
}

// Keys that are typed before the function is there are kept for it, unless they only leave.
bool AnnotationView::handle(Key key) {
  if (key == 'Q' || key == key::control('c')) return false;
  const bool is_coming = ranking_.busy() || (!annotation_ && failure_.empty());
  const bool goes_back = key == 'q' || key == key::escape || key == key::left;
  if (is_coming && !(goes_back && typed_ahead_.empty())) {
    typed_ahead_.push_back(key);
    return true;
  }
  if (goes_back) return annotation_ && panes_.retrace();
  return (annotation_ || key == '<' || key == '>') && View::handle(key);
}

void AnnotationView::draw(const Canvas& canvas) {
  const Canvas inset = canvas.part(1, 0, canvas.width() - 2, canvas.height());
  const auto put_lines = [&](int y, const std::vector<Line>& lines) {
    for (const Line& line : lines) inset.put(0, y++, line);
    return y;
  };
  if (!annotation_) {
    draw_title(canvas, failure_.empty() ? "Disassembling…" : "No code to show");
    int y = 2;
    for (const std::string& line : wrap(failure_, inset.width())) {
      inset.put(0, y++, line, style::warning);
    }
    return;
  }
  const analysis::CodeListing& listing = *annotation_->listing;
  draw_title(
      canvas,
      text::folded_name(text::readable_name(listing.name, listing.object_name), canvas.width() / 2),
      listing.object_path,
      fmt::format("{}[Percent: {}]", request_.as_sampled ? "[as sampled] " : "",
                  session_->style.percent_type.name()));
  const int top = put_lines(1, statistics_lines(*annotation_, inset.width()));
  const std::vector<Line> origin =
      origin_lines(*annotation_, panes_.instruction(), session_->style, inset.width());
  const int bottom = std::max(top, canvas.height() - static_cast<int>(origin.size()));
  panes_.draw(canvas.part(0, top, canvas.width(), bottom - top));
  put_lines(bottom, origin);
}

}  // namespace hotline::tui

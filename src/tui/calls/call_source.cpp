#include "tui/calls/call_source.h"

#include "text/folded_name.h"
#include "tui/browser/zoom.h"

namespace hotline::tui {

std::shared_ptr<const FunctionCalls> CallSource::build(const profile::SharedSnapshot& snapshot) {
  const std::lock_guard lock(mutex_);
  if (latest_ && latest_->snapshot == snapshot) return latest_;
  if (!names_) names_.emplace(*snapshot->modules, analysis::Naming{.inlined = inlined_});

  analysis::FilterCache filter(*snapshot->modules, filter_);
  const auto group = [&](const profile::Count& count) {
    return count.metric == event_ && filter.in_scope(*snapshot, count) ? std::optional<u32>(0)
                                                                       : std::nullopt;
  };
  latest_ = std::make_shared<FunctionCalls>(
      snapshot, analysis::CallGraph(*snapshot, *names_, {.group = group}));
  return latest_;
}

std::string CallSource::describe(const profile::Snapshot& snapshot) const {
  std::string text(snapshot.metric(event_).name);
  const analysis::Filter threads = filter_.part(analysis::Key::Scope::task);
  for (const std::string& phrase : tui::describe(threads)) text += ", " + phrase;
  return text;
}

std::string fitted_label(const analysis::NamedFrame& frame, int width) {
  if (width <= 0) return {};
  if (frame.function.empty()) return text::folded_name(frame.label(), width);
  constexpr std::string_view mark = " (inlined)";
  std::string label = text::folded_name(frame.function, width);
  if (frame.inlined && label.size() + mark.size() <= static_cast<size_t>(width)) label += mark;
  return label;
}

}  // namespace hotline::tui

#include "tui/calls/call_source.h"

#include "text/folded_name.h"
#include "tui/attribution_keys.h"
#include "tui/browser/zoom.h"

namespace hotline::tui {

std::shared_ptr<const FunctionCalls> CallSource::build(const profile::SharedSnapshot& snapshot,
                                                       analysis::Attribution attribution) {
  const std::lock_guard lock(mutex_);
  const bool counts_alike = latest_ && latest_->attribution == attribution;
  if (counts_alike && latest_->snapshot == snapshot) return latest_;
  analysis::HotSpotQuery query = list_;
  query.attribution = attribution;
  const bool as_written = query.naming().as_written;
  const analysis::Naming naming{
      .inlined = query.inlined,
      .beside = as_written ? analysis::Beside::mode : analysis::Beside::nothing,
      .as_written = as_written,
      .own_code = attribution.own_code};
  if (!counts_alike) names_.emplace(*snapshot->modules, naming);

  const profile::SharedSnapshot counted = attributor_.attribute(
      snapshot, attribution.as_sampled, naming, query.reach(), analysis::WaitPlacement::on_top);
  analysis::FilterCache filter(*snapshot->modules, query.filter);
  const auto group = [&](const profile::Count& count) {
    const bool is_shown = count.metric == query.metrics.front() && filter.in_scope(*counted, count);
    return is_shown ? std::optional<u32>(0) : std::nullopt;
  };
  latest_ = std::shared_ptr<const FunctionCalls>(new FunctionCalls{
      snapshot, attribution, analysis::CallGraph(*counted, *names_, {.group = group})});
  return latest_;
}

std::string CallSource::describe(const FunctionCalls& calls) const {
  std::string text(calls.snapshot->metric(list_.metrics.front()).name);
  const analysis::Filter threads = list_.filter.part(analysis::Key::Scope::task);
  for (const std::string& phrase : tui::describe(threads)) text += ", " + phrase;
  for (const std::string& phrase : tui::describe(calls.attribution)) text += ", " + phrase;
  return text;
}

std::string fitted_label(const analysis::NamedFrame& frame, int width) {
  if (width <= 0) return {};
  if (frame.is_unnamed()) return text::folded_name(frame.readable_label(), width);
  constexpr std::string_view mark = " (inlined)";
  std::string label = text::folded_name(frame.function, width);
  if (frame.inlined && label.size() + mark.size() <= static_cast<size_t>(width)) label += mark;
  return label;
}

}  // namespace hotline::tui

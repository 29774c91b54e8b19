#include "tui/timeline/range_comparison.h"

#include <fmt/format.h>

#include "records/event_stacks.h"
#include "text/timeline/picture_text.h"
#include "tui/annotation/annotation_view.h"
#include "tui/application.h"
#include "tui/diff/change_list.h"

namespace hotline::tui {

void compare_ranges(Application& application, Background& work, const RangeComparison& what) {
  const records::EventIndex event = what.query.metrics.front();
  const auto count = [run = what.run, ranges = what.ranges, event,
                      sources = what.annotation->annotator.sources()] {
    analysis::BySide<analysis::ComparedRun> runs;
    for (const analysis::Side side : {analysis::old_side, analysis::new_side}) {
      runs[side].name = ranges[side].size() > 1
                            ? fmt::format("{} ranges", ranges[side].size())
                            : text::range_text(ranges[side].front(), run->snapshot->start);
      runs[side].snapshot = std::make_shared<profile::Snapshot>(run->slice(ranges[side]));
    }
    return std::make_shared<analysis::Comparison>(
        std::move(runs), std::vector{analysis::BySide<records::EventIndex>{event, event}}, sources);
  };
  const auto open = [&application, what,
                     event](const std::shared_ptr<analysis::Comparison>& comparison) {
    const analysis::Filter threads = what.query.filter.part(analysis::Key::Scope::task);
    const auto annotate = [&application, what, comparison, event, threads](
                              analysis::Side side, size_t, const analysis::SampledCode& code) {
      what.feed.lend(comparison->runs()[side].snapshot);
      application.open<AnnotationView>(what.annotation,
                                       analysis::AnnotationRequest{code.function, event, threads},
                                       code.address);
    };
    // Ranges differ in length, so only their shares can be compared.
    application.open<diff::ChangeList>(
        diff::Setup{.comparison = comparison,
                    .query = {.by_share = true, .filter = threads},
                    .has_stacks = records::has_stacks(what.run->snapshot->run->events[event]),
                    .annotate = annotate});
  };
  work.run(count, open);
}

}  // namespace hotline::tui

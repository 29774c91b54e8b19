#include "commands/top/saved_run.h"

#include "commands/console.h"
#include "text/hot_spot_table.h"

namespace hotline::commands {

using analysis::Field;

SavedRun::SavedRun(const TopOptions& options, const session::Pipeline& pipeline,
                   const TopSetup& setup)
    : setup_(setup),
      file_(options.recording, pipeline, setup.notices, options.symbols),
      totals_(pipeline.description(), pipeline.modules(),
              {.callers = false, .labels = labels_needed(setup.query.keys)}) {}

void SavedRun::print_totals() {
  const auto snapshot = std::make_shared<const profile::Snapshot>(totals_.snapshot());
  text::TableStyle style{.columns = {Field::overhead, Field::sample}, .colour = wants_colour()};
  style.columns.insert(style.columns.end(), setup_.query.keys.begin(), setup_.query.keys.end());
  analysis::HotSpotFinder finder;
  for (const auto& events : analysis::event_sets(*setup_.run, true)) {
    print("\n# Totals of the whole run, without fading\n");
    text::write_hot_spot_table(
        *finder.find(snapshot, {.metrics = events, .keys = setup_.query.keys}), style, print);
  }
}

}  // namespace hotline::commands

#include "commands/browse.h"

#include <utility>

#include "tui/annotation/annotation_view.h"
#include "tui/browser/browser.h"
#include "tui/calls/call_views.h"
#include "tui/lock_list.h"
#include "tui/missing_names_view.h"
#include "tui/timeline/timeline_view.h"

namespace hotline::commands {

void open_browser(tui::Application& application, tui::RunFeed& feed, tui::BrowserSetup setup,
                  std::shared_ptr<tui::AnnotationSession> annotation) {
  setup.annotate = [&application, annotation](const tui::Selection& selection) {
    const analysis::HotSpotQuery& query = selection.spots->query;
    const analysis::AnnotationRequest request{*selection.function, query.metrics.front(),
                                              query.filter};
    application.open<tui::AnnotationView>(annotation, request, selection.address);
  };
  tui::add_call_views(application, setup);
  setup.actions.push_back(tui::locks_action(application, setup.annotate));
  if (contains(setup.query.keys, analysis::Field::wait)) setup.actions.back().hint = "locks";
  setup.actions.push_back(tui::timeline_action(application, feed, annotation));
  setup.widen_time = [&feed] {
    if (!feed.chosen().empty()) feed.choose({});
  };
  setup.actions.push_back(tui::missing_names_action(application));
  application.open<tui::Browser>(std::move(setup));
}

}  // namespace hotline::commands

#pragma once

#include <memory>

#include "tui/annotation/session.h"
#include "tui/application.h"
#include "tui/browser/browser_setup.h"
#include "tui/timeline/run_feed.h"

namespace hotline::commands {

// Opens the list of hot spots, with the views that lead from it. They show what `feed` publishes.
void open_browser(tui::Application& application, tui::RunFeed& feed, tui::BrowserSetup setup,
                  std::shared_ptr<tui::AnnotationSession> annotation);

}  // namespace hotline::commands

#pragma once

#include <memory>

#include "tui/annotation/session.h"
#include "tui/application.h"
#include "tui/browser/browser_setup.h"

namespace hotline::commands {

// Opens the list of hot spots, with the views that lead from it. It shows whichever
// profile::Snapshot was last published to the application.
void open_browser(tui::Application& application, tui::BrowserSetup setup,
                  std::shared_ptr<tui::AnnotationSession> annotation);

}  // namespace hotline::commands

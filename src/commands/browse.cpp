#include "commands/browse.h"

#include <utility>

#include "tui/browser/browser.h"
#include "tui/calls/call_views.h"

namespace hotline::commands {

void open_browser(tui::Application& application, tui::BrowserSetup setup) {
  tui::add_call_views(application, setup);
  application.open<tui::Browser>(std::move(setup));
}

}  // namespace hotline::commands

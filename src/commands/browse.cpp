#include "commands/browse.h"

#include <utility>

#include "tui/browser/browser.h"

namespace hotline::commands {

void open_browser(tui::Application& application, tui::BrowserSetup setup) {
  application.open<tui::Browser>(std::move(setup));
}

}  // namespace hotline::commands

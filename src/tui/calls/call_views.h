#pragma once

#include "tui/application.h"
#include "tui/browser/browser_setup.h"

namespace hotline::tui {

// Gives the browser its keys for the callers view and the flame graph. Set `setup.annotate` first.
void add_call_views(Application& application, BrowserSetup& setup);

}  // namespace hotline::tui

#pragma once

#include "tui/browser/browser_setup.h"

namespace hotline::tui {

class Application;

// The key that lists the objects with missing names or lines, among the samples on screen.
BrowserAction missing_names_action(Application& application);

}  // namespace hotline::tui

#pragma once

#include <memory>

#include "session/sample_history.h"
#include "tui/annotation/session.h"

namespace hotline::commands {

// What the `r` key offers: a function's samples as `hotline script` prints them, and each of the
// user's scripts with that text as its input.
tui::SampleScripts sample_scripts(const std::shared_ptr<session::SampleHistory>& history);

}  // namespace hotline::commands

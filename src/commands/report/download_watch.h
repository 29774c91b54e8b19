#pragma once

#include <thread>

#include "base/notices.h"
#include "profile/snapshot.h"
#include "tui/application.h"

namespace hotline::commands {

// A recording's browser sleeps until something wakes it. While the returned thread lives, it is
// woken as debuginfod makes progress, and gets the snapshot again when there are new names.
// Without DEBUGINFOD_URLS there is nothing to wait for, and no thread.
std::jthread watch_downloads(tui::Application& application, profile::SharedSnapshot snapshot,
                             const Notices& notices);

}  // namespace hotline::commands

#pragma once

#include <vector>

#include "tui/view.h"

namespace hotline::tui {

// Lists a view's keys, and then those of `common` that it has not taken for itself.
void open_help(Application& application, const View& view, const std::vector<Binding>& common);

}  // namespace hotline::tui

#pragma once

#include <vector>

#include "base/notices.h"
#include "tui/view.h"

namespace hotline::tui {

// The newest of the gravest notices, and the key for the rest. There must be at least one.
void draw_notice_line(const Canvas& canvas, const std::vector<Notice>& notices);

void open_notices(Application& application, std::vector<Notice> notices);

}  // namespace hotline::tui

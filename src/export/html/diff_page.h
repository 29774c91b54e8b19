#pragma once

#include <string>
#include <vector>

#include "analysis/diff/contention_diff.h"
#include "base/notices.h"

namespace hotline::exports {

// One HTML file with the changed rows and a red-and-blue flame graph, under 10 MB.
std::string diff_page(const analysis::ProfileDiff& diff, const std::vector<Notice>& notices,
                      const analysis::ContentionDiff* contention, bool redact);

}  // namespace hotline::exports

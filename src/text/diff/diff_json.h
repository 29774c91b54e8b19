#pragma once

#include <string>
#include <vector>

#include "analysis/diff/contention_diff.h"
#include "base/notices.h"

namespace hotline::text::diff {

// docs/diff.md has the schemas.
std::string diff_json(const analysis::ProfileDiff& diff, const std::vector<Notice>& notices);
std::string diff_json(const analysis::ContentionDiff& diff, const std::vector<Notice>& notices);

}  // namespace hotline::text::diff

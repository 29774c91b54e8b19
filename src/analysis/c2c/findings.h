#pragma once

#include <vector>

#include "analysis/c2c/report.h"

namespace hotline::analysis::c2c {

// Lines of one object that the same code fights over have one cause. The findings come worst first,
// with no advice yet.
std::vector<Finding> group_by_cause(const std::vector<Line>& lines);

}  // namespace hotline::analysis::c2c

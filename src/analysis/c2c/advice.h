#pragma once

#include <string>

#include "analysis/c2c/report.h"

namespace hotline::analysis::c2c {

// One sentence on the fix that follows from a line's verdict and fields, in its language's terms.
std::string advise(const Line& line, u32 line_size);

}  // namespace hotline::analysis::c2c

#pragma once

#include "analysis/c2c/report.h"

namespace hotline::analysis::c2c {

// Gives each finding and each line one sentence on its fix, in the terms of its language.
void add_advice(Report& report);

}  // namespace hotline::analysis::c2c

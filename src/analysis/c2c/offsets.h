#pragma once

#include "analysis/c2c/sites.h"

namespace hotline::analysis::c2c {

// Fills in perf's figures for a line that hardware sampled, and the rows of its offsets.
void add_hardware_figures(Line& line, const sharing::Line& sampled,
                          const sharing::Snapshot& snapshot, const Query& query, Sites& sites);

}  // namespace hotline::analysis::c2c

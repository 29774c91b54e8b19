#pragma once

#include <optional>

#include "analysis/c2c/report.h"

namespace hotline::analysis::c2c {

// Why the evidence could not rule out contention that takes this share, if it could not.
std::optional<Doubt> doubt_about(const Report& report, double percent = 100);

// Whether the target's threads never ran at once, and not because they were waiting.
bool cannot_contend(const sharing::Totals& totals);

}  // namespace hotline::analysis::c2c

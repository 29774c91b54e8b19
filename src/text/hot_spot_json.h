#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/hot_spots.h"
#include "base/notices.h"

namespace hotline::text {

// The document that docs/report.md describes, with a table for each of `tables`.
std::string hot_spots_json(const profile::Snapshot& snapshot,
                           std::span<const analysis::SharedHotSpots> tables,
                           const std::vector<Notice>& notices);

}  // namespace hotline::text

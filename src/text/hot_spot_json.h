#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/hot_spots.h"
#include "analysis/missing_names.h"
#include "base/notices.h"

namespace hotline::text {

// The document that docs/report.md describes, with a table for each of `tables`. `skipped` samples
// were read, and kept out of the snapshot.
std::string hot_spots_json(const profile::Snapshot& snapshot, u64 skipped,
                           std::span<const analysis::SharedHotSpots> tables,
                           std::span<const analysis::Missing> missing,
                           const std::vector<Notice>& notices);

}  // namespace hotline::text

#pragma once

#include <string>
#include <vector>

#include "analysis/c2c/report.h"

namespace hotline::text::c2c {

// The whole document that docs/c2c.md describes.
std::string findings_json(const analysis::c2c::Report& report, const std::vector<Notice>& notices);

}  // namespace hotline::text::c2c

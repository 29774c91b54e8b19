#pragma once

#include "analysis/c2c/report.h"
#include "export/html/name_table.h"

namespace hotline::exports {

// The `CacheLines` of web/src/data.js.
Json cache_line_data(const analysis::c2c::Report& report, NameTable& names, size_t most_lines);

}  // namespace hotline::exports

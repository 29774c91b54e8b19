#pragma once

#include <span>

#include "analysis/c2c/sites.h"

namespace hotline::analysis::c2c {

// A row of a line, and what it costs on the scale of Line::percent.
struct WeighedRow {
  const sharing::Row* row = nullptr;
  double percent = 0;
};

// Fills in a line's accesses, fields, threads and object.
void add_fields(Line& line, const sharing::Line& sampled, std::span<const WeighedRow> rows,
                const sharing::Snapshot& snapshot, const Query& query, Sites& sites,
                DataNamer& namer);

}  // namespace hotline::analysis::c2c

#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "base/integers.h"
#include "base/notices.h"
#include "export/json.h"

namespace hotline::exports {

constexpr size_t largest_page = 9'500'000;

// What every kind of page has.
struct PageFrame {
  std::string title;
  std::vector<Notice> notices;
  size_t boxes = 0;    // In the largest of its flame graphs.
  bool redact = true;  // As redaction.h describes. Source text stays as it is.
};

// How much a page may hold.
struct PageDetail {
  size_t boxes = 0;   // In each flame graph.
  double tables = 1;  // The part of their full number that rows, listings and cache lines have.
};

// The page of web/, around the data that web/src/data.js describes. `data_at` is asked for all of
// it, and then for smaller and smaller parts until the page is no longer too large.
std::string make_page(const PageFrame& frame, const std::function<Json(PageDetail)>& data_at);

inline size_t part_of(size_t whole, double part) {
  return static_cast<size_t>(std::ceil(static_cast<double>(whole) * part));
}

// A sum of samples or periods, without a decimal point.
inline u64 whole_number(double count) { return static_cast<u64>(std::min(count, 1e19)); }

}  // namespace hotline::exports

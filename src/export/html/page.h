#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/integers.h"
#include "base/notices.h"
#include "export/json.h"

namespace hotline::exports {

constexpr size_t largest_page = 9'500'000;

// The page of web/, around the data that web/src/data.js describes. `data_at` is asked for all of
// it, a detail of 1, and then for smaller and smaller parts until the page is no longer too large.
std::string make_page(std::string_view title, const std::vector<Notice>& notices,
                      const std::function<Json(double detail)>& data_at);

// A sum of samples or periods, without a decimal point.
inline u64 whole_number(double count) { return static_cast<u64>(std::min(count, 1e19)); }

// The weight above which there are no more than `most` of `weights`. Negative if all may stay.
double weight_to_exceed(std::vector<double> weights, size_t most);

}  // namespace hotline::exports

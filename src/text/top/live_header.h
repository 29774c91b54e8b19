#pragma once

#include <string>
#include <vector>

#include "analysis/hot_spots.h"

namespace hotline::text {

struct LiveTarget {
  std::string name;
  size_t cpus = 0;
};

// What stands above a live list. All of it is raw text.
struct LiveHeader {
  std::string rates;    // "4003 samples/s  kernel 1.2%  user 98.8%  guest 0.0%  exact 0.0%"
  std::string sampled;  // "cpu-clock at 4000 Hz  2 CPUs  pid 4711 (nginx)"
  std::string warning;  // Empty unless samples were lost or throttled.
};

LiveHeader live_header(const analysis::HotSpots& spots, const LiveTarget& target);

}  // namespace hotline::text

#pragma once

#include <algorithm>
#include <vector>

#include <boost/sort/pdqsort/pdqsort.hpp>

#include "profile/frame.h"

namespace hotline::analysis {

// The numbers below `count`, by the module, the offset and the mode of `frame_at(number)`.
template <typename FrameAt>
std::vector<u32> numbers_by_address(size_t count, const FrameAt& frame_at) {
  // As plain numbers they are sorted with no branch to mispredict. No table has 2^24 modules.
  std::vector<__uint128_t> keys(count);
  for (size_t number = 0; number < count; ++number) {
    const profile::Frame& frame = frame_at(number);
    keys[number] = __uint128_t{static_cast<u32>(frame.module)} << 104 |
                   __uint128_t{frame.offset.value} << 40 | static_cast<u64>(frame.mode) << 32 |
                   number;
  }
  boost::sort::pdqsort_branchless(keys.begin(), keys.end());
  return {keys.begin(), keys.end()};
}

}  // namespace hotline::analysis

#pragma once

#include <ctime>

namespace hotline {

// The date and time in the user's zone. A time that no calendar holds gives the start of 1970.
inline std::tm local_time(std::time_t seconds) {
  std::tm parts{};
  return localtime_r(&seconds, &parts) != nullptr ? parts : local_time(0);
}

}  // namespace hotline

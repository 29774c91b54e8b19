#include "text/durations.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace hotline::text {

std::string duration_text(double seconds) {
  if (seconds >= 10) return fmt::format("{:.1f} s", seconds);
  if (seconds >= 0.9995) return fmt::format("{:.2f} s", seconds);
  return fmt::format("{:.{}f} ms", seconds * 1e3,
                     seconds >= 0.00995 ? 0
                     : seconds >= 0.001 ? 1
                                        : 2);
}

std::string run_times_text(const profile::Snapshot& snapshot) {
  std::vector<std::string> parts;
  if (snapshot.elapsed > 0) parts.push_back(duration_text(snapshot.elapsed_seconds()) + " elapsed");
  if (snapshot.total.cpu_time > 0) {
    parts.push_back(duration_text(static_cast<double>(snapshot.total.cpu_time) / 1e9) +
                    " of CPU time");
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace hotline::text

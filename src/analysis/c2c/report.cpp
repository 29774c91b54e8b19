#include "analysis/c2c/report.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/file.h"

namespace hotline::analysis::c2c {

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 4> names{"unknown", "false", "true", "mixed"};
  return names[static_cast<size_t>(verdict)];
}

sharing::Traits traits_of(Metric metric) {
  using sharing::Trait;
  constexpr std::array traits{sharing::any_hitm, sharing::Traits{Trait::local_hitm},
                              sharing::Traits{Trait::remote_hitm}, sharing::any_peer};
  return traits[static_cast<size_t>(metric)];
}

std::string Site::source_line() const {
  return file.empty() ? std::string() : fmt::format("{}:{}", file_name, line);
}

std::string Field::label() const {
  if (!name.field.empty()) return name.field;
  if (bytes.size <= 1) return fmt::format("byte {}", bytes.offset);
  return fmt::format("bytes {}-{}", bytes.offset, bytes.end() - 1);
}

double Report::false_percent() const {
  double total = 0;
  for (const Line& line : lines) total += line.false_percent;
  return total;
}

double Report::unresolved_percent() const {
  return totals.time > 0 ? 100 * totals.unresolved_time / totals.time : 0;
}

double Report::usable_samples() const { return totals.samples * (1 - unresolved_percent() / 100); }

// A verdict takes 8 samples on the line. Shares under 1% are beyond what a short run can promise.
double Report::samples_needed(double percent) {
  return std::ceil(100 * 8 / std::clamp(percent, 1.0, 8.0));
}

}  // namespace hotline::analysis::c2c

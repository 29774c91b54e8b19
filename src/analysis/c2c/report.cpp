#include "analysis/c2c/report.h"

#include <algorithm>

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

std::string with_any_index(std::string_view name) {
  std::string general;
  for (size_t open = 0; (open = name.find('[')) != name.npos;) {
    const size_t close = std::min(name.find_first_not_of("0123456789", open + 1), name.size());
    const bool is_number = close > open + 1 && name.substr(close).starts_with(']');
    general.append(name.substr(0, is_number ? open + 1 : close)).append(is_number ? "i" : "");
    name.remove_prefix(close);
  }
  return general.append(name);
}

const Access& Line::costliest_access() const {
  return *std::ranges::max_element(accesses, {}, &Access::percent);
}

std::optional<Report::Place> Report::place_of(const sharing::LineId& id) const {
  for (size_t finding = 0; finding < findings.size(); ++finding) {
    for (const size_t line : findings[finding].lines) {
      if (lines[line].id == id) return Place{finding, line};
    }
  }
  return std::nullopt;
}

double Report::false_percent() const {
  double total = 0;
  for (const Line& line : lines) total += line.false_percent;
  return total;
}

double Report::unresolved_percent() const {
  return totals.time > 0 ? 100 * totals.unresolved_time / totals.time : 0;
}

}  // namespace hotline::analysis::c2c

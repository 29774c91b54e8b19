#include "support/sample_counts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/string_tools.h"

namespace hotline::test {

SampleCounts count_samples(const Arguments& report, const std::string& sort_keys,
                           const RunOptions& options) {
  Arguments flat{"-f", "--stdio", "--no-children", "-g", "none", "-t", "|", "-n", "-s", sort_keys};
  // With this flag and a pipe, perf 6.1 corrupts its table of event ids, and crashes on one id in
  // 256. It does so on its own recordings too.
  if (report.back() != "-") flat.emplace_back("--no-group");
  const std::string table = output_of(report + flat, options);
  SampleCounts counts;
  for (const std::string_view line : split(table, '\n')) {
    const std::vector<std::string_view> cells = split(line, '|');
    if (line.starts_with('#') || cells.size() < 3) continue;
    counts[fmt::to_string(fmt::join(cells.begin() + 2, cells.end(), "|"))] +=
        parse_number<long>(cells[1]).value();
  }
  return counts;
}

long total_of(const SampleCounts& counts) {
  long total = 0;
  for (const auto& [row, count] : counts) total += count;
  return total;
}

}  // namespace hotline::test

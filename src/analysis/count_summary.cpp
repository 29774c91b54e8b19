#include "analysis/count_summary.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include <fmt/format.h>

namespace hotline::analysis {
namespace {

using records::EventCount;

struct MeanOfRuns {
  double count = 0;
  double mean = 0;
  double squared_deviations = 0;

  void add(double value) {
    const double deviation = value - mean;
    mean += deviation / ++count;
    squared_deviations += deviation * (value - mean);
  }
  double standard_error() const {
    return count < 2 ? 0 : std::sqrt(squared_deviations / (count - 1) / count);
  }
};

// Threads come and go between runs, so counts are matched by what they are of.
std::vector<CountSummary::Row> mean_counts(std::span<const records::Counts> runs) {
  using Identity = std::tuple<std::string, std::optional<u32>, std::string>;
  std::map<std::pair<Identity, size_t>, size_t> indexes;
  std::vector<CountSummary::Row> rows;
  std::vector<MeanOfRuns> means;
  for (const records::Counts& run : runs) {
    std::map<Identity, size_t> repeats;
    for (const EventCount& count : run.events) {
      const Identity identity{count.name, count.cpu, count.thread};
      const auto [entry, is_new] =
          indexes.try_emplace({identity, repeats[identity]++}, rows.size());
      if (is_new) {
        rows.push_back({count});
        means.emplace_back();
      }
      EventCount& sum = rows[entry->second].count;
      if (!is_new) sum.time_enabled += count.time_enabled;
      if (!is_new) sum.time_running += count.time_running;
      if (count.state != EventCount::State::counted) continue;
      sum.state = count.state;
      means[entry->second].add(count.value);
    }
  }
  for (size_t index = 0; index < rows.size(); ++index) {
    auto& [count, error_percent, ratio] = rows[index];
    count.value = means[index].mean;
    count.time_enabled /= runs.size();
    count.time_running /= runs.size();
    if (count.value > 0) error_percent = 100 * means[index].standard_error() / count.value;
  }
  return rows;
}

std::optional<double> mean_usage(std::span<const records::Counts> runs,
                                 std::optional<double> records::Usage::* figure) {
  MeanOfRuns mean;
  for (const records::Counts& run : runs) {
    if (run.usage.*figure) mean.add(*(run.usage.*figure));
  }
  return mean.count > 0 ? std::optional(mean.mean) : std::nullopt;
}

// Works out each count's ratio to another of the same place.
class CountRatios {
 public:
  explicit CountRatios(const CountSummary& summary)
      : elapsed_seconds_(summary.usage.elapsed_seconds) {
    for (const CountSummary::Row& row : summary.rows) {
      const EventCount& count = row.count;
      if (count.state != EventCount::State::counted) continue;
      values_.emplace(key_of(count, count.attr.config), count.value);
      if (is_clock(count))
        cpu_seconds_.emplace(std::pair(count.cpu, count.thread), count.value / 1e3);
    }
  }

  std::optional<CountSummary::Ratio> of(const EventCount& count) const {
    if (count.state != EventCount::State::counted) return std::nullopt;
    if (is_clock(count))
      return divided(count.value / 1e3, elapsed_seconds_, {.unit = "CPUs utilized"});
    if (!count.unit.empty()) return std::nullopt;
    if (std::optional<CountSummary::Ratio> ratio = to_other_event(count)) return ratio;
    const auto clock = cpu_seconds_.find({count.cpu, count.thread});
    if (clock == cpu_seconds_.end() || clock->second == 0) return std::nullopt;
    const double rate = count.value / clock->second;
    if (records::Event{.attr = count.attr}.is_cycles())
      return CountSummary::Ratio{rate / 1e9, "GHz"};
    for (const auto& [scale, unit] : {std::pair{1e9, "G/sec"}, {1e6, "M/sec"}, {1e3, "K/sec"}}) {
      if (rate >= scale) return CountSummary::Ratio{rate / scale, unit};
    }
    return CountSummary::Ratio{rate, "/sec"};
  }

 private:
  using Key = std::tuple<std::optional<u32>, std::string, u32, u64, bool, bool>;

  static bool is_clock(const EventCount& count) {
    return records::Event{.attr = count.attr}.is_clock();
  }

  // Counts of different modes have no meaningful ratio.
  static Key key_of(const EventCount& count, u64 config) {
    return {count.cpu,
            count.thread,
            count.attr.type,
            config,
            count.attr.exclude_user != 0,
            count.attr.exclude_kernel != 0};
  }

  static std::optional<CountSummary::Ratio> divided(double part, double whole,
                                                    CountSummary::Ratio form) {
    if (whole <= 0) return std::nullopt;
    form.value = (form.is_percentage ? 100 : 1) * part / whole;
    return form;
  }

  std::optional<CountSummary::Ratio> to_other_event(const EventCount& count) const {
    constexpr std::array caches{"L1-dcache",  "L1-icache",    "LL-cache", "dTLB cache",
                                "iTLB cache", "branch cache", "node"};
    constexpr u64 miss = u64{PERF_COUNT_HW_CACHE_RESULT_MISS} << 16;
    const u64 event = count.attr.config & PERF_HW_EVENT_MASK;
    const auto against = [&](u64 other, std::string unit, bool is_percentage = true) {
      const auto whole = values_.find(key_of(count, count.attr.config - event + other));
      return divided(count.value, whole == values_.end() ? 0 : whole->second,
                     {0, std::move(unit), 2, is_percentage});
    };
    if (count.attr.type == PERF_TYPE_HW_CACHE && (event & miss) != 0 &&
        (event & 0xff) < caches.size()) {
      return against(event & ~miss, fmt::format("of all {} accesses", caches[event & 0xff]));
    }
    if (count.attr.type != PERF_TYPE_HARDWARE) return std::nullopt;
    switch (event) {
      case PERF_COUNT_HW_INSTRUCTIONS:
        return against(PERF_COUNT_HW_CPU_CYCLES, "insn per cycle", false);
      case PERF_COUNT_HW_BRANCH_MISSES:
        return against(PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "of all branches");
      case PERF_COUNT_HW_CACHE_MISSES:
        return against(PERF_COUNT_HW_CACHE_REFERENCES, "of all cache refs");
      case PERF_COUNT_HW_STALLED_CYCLES_FRONTEND:
        return against(PERF_COUNT_HW_CPU_CYCLES, "frontend cycles idle");
      case PERF_COUNT_HW_STALLED_CYCLES_BACKEND:
        return against(PERF_COUNT_HW_CPU_CYCLES, "backend cycles idle");
      default:
        return std::nullopt;
    }
  }

  double elapsed_seconds_;
  std::map<Key, double> values_;
  std::map<std::pair<std::optional<u32>, std::string>, double> cpu_seconds_;
};

}  // namespace

CountSummary summarise_counts(std::span<const records::Counts> runs) {
  using records::Usage;
  MeanOfRuns elapsed;
  for (const records::Counts& run : runs) elapsed.add(run.usage.elapsed_seconds);
  CountSummary summary{.rows = mean_counts(runs),
                       .usage = {.elapsed_seconds = elapsed.mean},
                       .elapsed_error_seconds = elapsed.standard_error(),
                       .runs = runs.size()};
  for (const auto figure : {&Usage::user_seconds, &Usage::system_seconds, &Usage::waiting_seconds,
                            &Usage::peak_bytes}) {
    summary.usage.*figure = mean_usage(runs, figure);
  }
  const CountRatios ratios(summary);
  for (CountSummary::Row& row : summary.rows) row.ratio = ratios.of(row.count);
  return summary;
}

}  // namespace hotline::analysis

#include "analysis/c2c/doubt.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace hotline::analysis::c2c {
namespace {

constexpr double most_unresolved_share = 0.2;
constexpr double least_parallel_share = 0.25;
constexpr double negligible_parallel_share = 0.02;

// A verdict takes 8 samples on the line. Shares under 1% are beyond what a short run can promise.
double samples_needed(double percent) { return std::ceil(100 * 8 / std::clamp(percent, 1.0, 8.0)); }

// Several threads were alive, and seldom ran. If they kept one CPU busy and never left it, they
// were confined to it, and not blocked.
bool were_mostly_blocked(const sharing::Totals& totals) {
  constexpr double cpu_changes_while_starting = 8;
  const bool is_confined =
      totals.cpu_changes <= cpu_changes_while_starting && totals.time > 0.5 * totals.elapsed;
  return totals.lifetimes > 1.5 * totals.elapsed && totals.time < 0.6 * totals.lifetimes &&
         totals.parallel_time < least_parallel_share * totals.time && !is_confined;
}

}  // namespace

bool cannot_contend(const sharing::Totals& totals) {
  return totals.parallel_time < negligible_parallel_share * totals.time &&
         !were_mostly_blocked(totals);
}

std::optional<Doubt> doubt_about(const Report& report, double percent) {
  const sharing::Totals& totals = report.totals;
  if (totals.unresolved_parallel_time > most_unresolved_share * totals.time) {
    return Doubt{
        fmt::format("{:.0f}% of the samples have no recoverable address",
                    report.unresolved_percent()),
        "record with `hotline c2c record`, and `hotline report -s sym,field` shows whose they are: "
        "the usual causes are pointer chasing, generated code and binaries that are not at hand"};
  }
  if (were_mostly_blocked(totals)) {
    return Doubt{
        fmt::format(
            "the threads were blocked or in the kernel for {:.0f}% of their time, and seldom "
            "ran at once",
            100 * (1 - totals.time / totals.lifetimes)),
        "run `hotline c2c` under a load that keeps several of them busy"};
  }
  const double usable = totals.samples * (1 - report.unresolved_percent() / 100);
  if (usable >= samples_needed(percent)) return std::nullopt;
  return Doubt{
      fmt::format(
          "there are too few samples to judge by: it takes {} usable ones, and there are {:.0f}",
          samples_needed(percent), std::floor(usable)),
      "run for longer, or raise -F"};
}

}  // namespace hotline::analysis::c2c

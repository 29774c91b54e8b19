#include "commands/live/refresh_clock.h"

#include <fmt/format.h>

namespace hotline::commands {
namespace {

// Enough to rank the first few functions, and for a launched command to be past its loader.
constexpr u64 preview_samples = 200;
// A quiet target gets its preview after this long, with whatever it has.
constexpr double preview_patience = 0.25;

}  // namespace

void declare_delay_option(Options& options, double& seconds) {
  const auto store = [&seconds](std::string_view text) {
    seconds = parse_number<double>(text).value_or(0);
    if (seconds >= RefreshClock::shortest_delay) return;
    throw Error(fmt::format("'{}' is not a usable delay", text),
                fmt::format("give {} seconds or more", RefreshClock::shortest_delay));
  };
  options.value("-d,--delay", "SECONDS", store, "Time between refreshes (default 1)");
}

void RefreshClock::on_batch_end() {
  const Clock::time_point now = Clock::now();
  const std::chrono::duration<double> delay(delay_);
  const std::chrono::duration<double> elapsed = now - period_start_;
  if (elapsed >= delay) {
    // Keeps to the beat, unless one has been missed altogether.
    const auto beat = std::chrono::duration_cast<Clock::duration>(delay);
    period_start_ = elapsed < 2 * delay ? period_start_ + beat : now;
    has_refreshed_ = true;
    refresh_(Refresh::regular);
  } else if (!has_refreshed_ && (samples_ >= preview_samples ||
                                 (samples_ > 0 && elapsed.count() >= preview_patience))) {
    has_refreshed_ = true;
    refresh_(Refresh::preview);
  }
}

}  // namespace hotline::commands

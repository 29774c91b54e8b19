#include "session/live/live_loop.h"

#include <utility>

namespace hotline::session {

void LiveLoop::on_batch_end() {
  const Clock::time_point now = Clock::now();
  const Seconds delay(delay_);
  const Seconds elapsed = now - period_start_;
  if (elapsed >= delay) {
    // Refreshes keep to their schedule, unless one has been missed altogether.
    const auto period = std::chrono::duration_cast<Clock::duration>(delay);
    period_start_ = elapsed < 2 * delay ? period_start_ + period : now;
    has_shown_ = true;
    show_and_decay(now);
  } else if (is_preview_due(elapsed)) {
    has_shown_ = true;
    steps_.show({.seconds = elapsed.count()});
  }
}

// A preview keeps the screen from staying empty for the whole first delay.
bool LiveLoop::is_preview_due(Seconds elapsed) const {
  // This is enough to rank the first few functions, and for a command to be past its loader.
  constexpr u64 enough_samples = 200;
  // A quiet target gets its preview after this long, with whatever it has.
  constexpr Seconds patience{0.25};
  return !has_shown_ && (samples_since_decay_ >= enough_samples ||
                         (samples_since_decay_ > 0 && elapsed >= patience));
}

void LiveLoop::show_and_decay(Clock::time_point now) {
  constexpr double decay_factor = 7.0 / 8;
  const bool clears = zeroing_;
  steps_.show(
      {.seconds = Seconds(now - std::exchange(last_decay_, now)).count(), .clears = clears});
  steps_.decay(clears ? 0 : decay_factor);
  samples_cleared_ = clears ? samples_since_decay_ : 0;
  samples_since_decay_ = 0;
}

void LiveLoop::end(const std::string& why) {
  steps_.show({.seconds = Seconds(Clock::now() - start_).count(),
               .keeps_shown_counts = samples_since_decay_ < samples_cleared_ / 2,
               .ending = why});
}

}  // namespace hotline::session

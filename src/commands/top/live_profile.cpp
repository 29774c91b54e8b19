#include "commands/top/live_profile.h"

namespace hotline::commands {
namespace {

constexpr double fading_factor = 7.0 / 8;

profile::Tally tally_since(const profile::Tally& now, const profile::Tally& before) {
  return {.samples = now.samples - before.samples,
          .kernel = now.kernel - before.kernel,
          .user = now.user - before.user,
          .guest_kernel = now.guest_kernel - before.guest_kernel,
          .guest_user = now.guest_user - before.guest_user,
          .exact = now.exact - before.exact,
          .lost = now.lost - before.lost,
          .throttled = now.throttled - before.throttled};
}

}  // namespace

profile::SharedSnapshot LiveProfile::refresh(Refresh kind) {
  const Clock::time_point now = Clock::now();
  auto snapshot = std::make_shared<profile::Snapshot>(counts_.snapshot());
  const profile::Tally total = snapshot->total;
  snapshot->recent = tally_since(total, tally_at_last_refresh_);
  snapshot->recent_seconds = std::chrono::duration<double>(now - last_refresh_).count();

  if (kind == Refresh::regular) {
    const bool clear = zeroing_;
    counts_.decay(clear ? 0 : fading_factor);
    last_cleared_ = clear ? snapshot : nullptr;
    last_refresh_ = now;
    tally_at_last_refresh_ = total;
  } else if (kind == Refresh::last) {
    // A target that exits just after a clearing would leave next to nothing to browse.
    if (last_cleared_ && snapshot->recent.samples < last_cleared_->recent.samples / 2) {
      *snapshot = *last_cleared_;
    }
    snapshot->total = snapshot->recent = total;
    snapshot->recent_seconds = std::chrono::duration<double>(now - start_).count();
  }
  return snapshot;
}

}  // namespace hotline::commands

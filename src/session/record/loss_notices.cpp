#include "session/record/loss_notices.h"

#include <fmt/format.h>

#include "base/units.h"

namespace hotline::session {

void LossNotices::report(Notices& notices) const {
  const auto [lost, throttles] = losses_;
  if (lost != 0) {
    notices.add(Severity::warning,
                fmt::format("lost {} records ({:.1f}%); use larger rings (-m) or a lower rate (-F)",
                            lost, 100.0 * lost / (lost + samples_)));
  }
  if (throttles != 0) {
    notices.add(Severity::warning,
                fmt::format("the kernel throttled sampling {}; use a lower rate (-F)",
                            counted(throttles, "time")));
  }
}

}  // namespace hotline::session

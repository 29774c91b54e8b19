#include "capture/rings/stream_choice.h"

#include <utility>

#include "records/sample_record.h"

namespace hotline::capture {

void StreamChoice::revise(records::StackDepth depth) {
  using enum records::StackDepth;
  switches_often_ = switches_often_ || switch_rate_.is_high(copies_.latest_thread());
  if (switches_often_ && depth == mixed) depth = deep;
  // A thread that is born during a change may inherit the old state, so each is made twice.
  if (depth != chosen_ || !is_settled_) {
    is_settled_ = depth == std::exchange(chosen_, depth);
    is_shallow_off_ = rings_.choose_streams(depth) && depth != mixed;
  }
  const u16 reason = switches_often_ ? records::alone_for_switches : records::alone_for_depth;
  copies_.mark_from_now(is_shallow_off_ ? reason : 0);
}

}  // namespace hotline::capture

#pragma once

#include "profile/count.h"
#include "records/thread_state.h"

namespace hotline::profile {

// The number of Label::wait. Its text is what the thread waits for.
struct WaitLabel {
  records::ThreadState state = records::ThreadState::running;
  records::Role role = records::Role::own;
  records::WaitKind kind = records::WaitKind::unknown;
  bool is_shared = false;
  // For a holder in a deadlock: the thread that waits for it there. Otherwise zero.
  i32 deadlocked_waiter = 0;

  static WaitLabel of(const LabelSet& labels) {
    const i64 number = labels[Label::wait].number;
    return number == LabelValue::absent ? WaitLabel() : std::bit_cast<WaitLabel>(number);
  }
  i64 number() const { return std::bit_cast<i64>(*this); }

  // The sample's time is that of its own thread, which was not running.
  bool is_waiting() const {
    return role == records::Role::own && state != records::ThreadState::running;
  }
};

}  // namespace hotline::profile

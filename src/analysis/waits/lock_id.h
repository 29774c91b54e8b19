#pragma once

#include <optional>

#include "process/thread.h"
#include "profile/wait_label.h"

namespace hotline::analysis {

// An object that threads wait at.
struct LockId {
  u32 recording = 0;
  i32 pid = 0;  // Zero if processes may share it.
  u64 address = 0;

  // Nothing unless the sample is of a wait at an address.
  static std::optional<LockId> of(const process::ThreadLabel& thread,
                                  const profile::LabelSet& labels) {
    const i64 address = labels[profile::Label::lock].number;
    if (address == profile::LabelValue::absent) return std::nullopt;
    return LockId{thread.recording, profile::WaitLabel::of(labels).is_shared ? 0 : thread.pid,
                  static_cast<u64>(address)};
  }

  auto operator<=>(const LockId&) const = default;
  friend size_t hash_value(const LockId& id) { return hash_of(id.recording, id.pid, id.address); }
};

}  // namespace hotline::analysis

#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/integers.h"

namespace hotline::capture {

// Where a blocked thread entered the kernel, as /proc/TID/syscall says.
struct SystemCall {
  static constexpr i64 none = -1;  // It came by a fault or a signal.

  i64 number = none;
  std::array<u64, 6> arguments{};
  u64 stack_pointer = 0;
  u64 program_counter = 0;

  // Its numbers then mean other calls.
  bool may_be_32_bit() const { return (stack_pointer | program_counter) >> 32 == 0; }
};

// Nothing for a thread that is running.
std::optional<SystemCall> parse_system_call(std::string_view line);

// What the thread waits for: "sleep", "fsync /var/log/app", "read pipe:[4711]".
std::string describe_wait(i32 tid, const SystemCall& call);

}  // namespace hotline::capture

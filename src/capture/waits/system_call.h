#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "records/thread_state.h"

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

struct DescribedWait {
  records::Wait wait;   // Its text is only the first word: "sleep", "fsync".
  std::string subject;  // What follows that, if anything: "/var/log/app", "pipe:[4711]".
  std::string link;     // Of the descriptor in /proc, if the subject is one.
};

DescribedWait describe_wait(i32 tid, const SystemCall& call);

}  // namespace hotline::capture

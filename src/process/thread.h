#pragma once

#include <memory>
#include <string>

#include "process/address_space.h"

namespace hotline::process {

// One program in one process. Pids are reused and outlast an exec; a serial does neither.
struct Process {
  u32 serial = 0;
  AddressSpace memory;
  // Where ELF files were last mapped, even if anonymous memory has since taken their place.
  AddressSpace files;
  // When it was forked, at the earliest, by the clock that dates files. Zero if it is not known.
  i64 started_ns = 0;
  std::shared_ptr<const std::string> arguments;
  std::string name;    // Its main thread's. Raw, and empty if it is not known.
  i32 parent_pid = 0;  // Zero if it is not known.
};

// What a thread is called. Renaming a thread gives it a new serial, and none is used twice.
struct ThreadLabel {
  u32 serial = 0;
  i32 pid = 0;
  i32 tid = 0;
  std::string comm;   // Raw: make it printable before showing it.
  u32 recording = 0;  // Which of several merged recordings it is in. Each has its own pids.
  // Its process's, each ending in a zero. Null if they were not recorded. Raw, and private.
  std::shared_ptr<const std::string> arguments;
  u32 process = 0;         // Only in a snapshot with a timeline: a profile::ProcessLife's id.
  bool is_parked = false;  // Only in a snapshot: see analysis/waits/parked_threads.h.
};

struct Thread {
  ThreadLabel label;
  std::shared_ptr<Process> process;
};

}  // namespace hotline::process

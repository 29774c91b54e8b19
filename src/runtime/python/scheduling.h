#pragma once

#include <optional>
#include <string>

#include "base/file.h"
#include "base/flat_map.h"
#include "base/integers.h"

namespace hotline::runtime::python {

// The ids of a process's threads, by those that they have in its own namespace.
class ThreadIds {
 public:
  ThreadIds(i32 pid, i32 inner_pid) : pid_(pid), is_in_container_(pid != inner_pid) {}

  // Learns of new threads, and forgets those that have ended.
  void refresh();
  std::optional<i32> tid_of(i32 inner_tid) const;

 private:
  i32 pid_;
  bool is_in_container_;
  FlatMap<i32, i32> tids_;
};

// Tells from /proc whether a thread is in the midst of its running time. Only then does its stack
// say what its CPU time goes on. One that has been woken and has no CPU yet is still where it
// waited, though /proc calls it running.
class Scheduling {
 public:
  Scheduling(i32 pid, i32 tid);

  // Whether it may have run since the last call. This is the cheap question, so ask it first.
  bool may_have_run();
  bool is_running();
  // The first argument of the system call that it is blocked in, or zero.
  u64 awaited_address() const;

 private:
  i32 pid_;
  i32 tid_;
  Descriptor turns_file_;
  Descriptor status_file_;
  std::string turns_;
  std::optional<u64> waits_;
  bool was_on_cpu_ = true;
};

}  // namespace hotline::runtime::python

#pragma once

#include <vector>

#include <poll.h>

#include "capture/gate.h"
#include "capture/opening/cpu_changes.h"
#include "capture/opening/cpu_rings.h"
#include "capture/opening/event_set.h"
#include "capture/opening/multiplexing.h"
#include "capture/waits/wait_watcher.h"
#include "capture/watchpoints.h"

namespace hotline::capture {

// The rings of a live run, which ends on stop(), or when the targets or the command have exited.
class KernelRings : public RingSet {
 public:
  // `command_exit` is a descriptor that becomes readable, or -1. Any pointer may be null.
  // The arguments must outlive it.
  KernelRings(const CpuRings& rings, EventSet& events, CpuChanges& cpu_changes,
              Multiplexing& multiplexing, int command_exit, Watchpoints* watchpoints,
              WaitWatcher* waits, Gate* gate, Notices& notices);

  void stop() override;
  std::span<Ring> rings() override { return rings_; }
  std::span<Ring> copy_rings() override { return copy_rings_; }
  bool choose_streams(records::StackDepth depth) override { return events_.choose_streams(depth); }
  bool wait(std::chrono::milliseconds longest) override;
  Bytes other_records() override;
  u64 lost_in_all(u64 told) override;

 private:
  bool targets_have_exited();

  const CpuRings& mapped_;
  EventSet& events_;
  CpuChanges& cpu_changes_;
  Multiplexing& multiplexing_;
  Watchpoints* watchpoints_;
  WaitWatcher* waits_;
  Gate* gate_;
  Notices& notices_;
  std::chrono::steady_clock::time_point next_eviction_check_;
  bool is_over_ = false;
  ByteBuffer other_records_;
  Descriptor stop_request_;
  std::vector<Ring> rings_;
  std::vector<Ring> copy_rings_;
  std::vector<pollfd> polled_;
};

}  // namespace hotline::capture

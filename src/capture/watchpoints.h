#pragma once

#include <chrono>
#include <mutex>
#include <vector>

#include "base/address.h"
#include "base/notices.h"
#include "capture/rings/mapped_ring.h"
#include "records/event.h"

namespace hotline::capture {

// A 64-byte cache line of a process, and those of its threads that may be writing it.
struct WatchedLine {
  ProcessAddress start;
  std::vector<i32> threads;
};

// Finds out who writes to a few cache lines, with the CPU's debug registers.
//
// There are four of those, each for 8 bytes, and a hit costs its thread microseconds. So the lines
// are swept in bursts: half a line on a few threads at a time, and the kernel disarms each word
// after a few hits. A hit becomes a sample of the one event that event() declares. Its data address
// is the word, and its own address is that of the instruction after the write.
//
// A debugger needs the same registers, so a thread that is being traced is left alone.
class Watchpoints {
 public:
  static constexpr std::chrono::milliseconds shortest_interval{25};

  // The event for the hits, which carry the registers and call graph that samples of `sampled` do.
  // A miss says why this machine has no watchpoints.
  static Lookup<records::Event> event(const records::Event& sampled);

  Watchpoints(records::Event event, Notices& notices)
      : event_(std::move(event)), notices_(notices) {}

  // Any thread. Replaces the lines, so an empty list ends the bursts.
  void watch(const std::vector<WatchedLine>& lines);

  // The ring reader's thread, on each pass: returns the hits since the last, valid until the next,
  // and starts a new burst when one is due.
  Bytes collect();
  // The same thread: how soon its next pass should follow.
  std::chrono::milliseconds burst_interval() const;
  // The same thread: the next collect() is the last, and gives the registers back.
  void finish() { finished_ = true; }

 private:
  struct Burst {
    ProcessAddress start;
    std::vector<i32> threads;
  };
  struct ArmedThread {
    MappedRing ring;
    std::vector<Descriptor> other_words;
  };

  Burst next_burst();
  void arm(i32 tid, ProcessAddress start);
  void take_hits(Ring ring);

  records::Event event_;
  Notices& notices_;

  std::mutex mutex_;
  std::vector<Burst> sweep_;

  bool finished_ = false;
  size_t bursts_started_ = 0;
  std::chrono::steady_clock::time_point burst_end_;
  std::vector<ArmedThread> armed_;
  ByteBuffer hits_;
};

}  // namespace hotline::capture

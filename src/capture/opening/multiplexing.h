#pragma once

#include <chrono>
#include <vector>

#include "capture/opening/event_set.h"

namespace hotline::capture {

// Finds the events that the PMU does not run all the time, and makes records that say so.
class Multiplexing {
 public:
  // `opened` has the descriptors of `events`, and must outlive it.
  Multiplexing(std::vector<records::Event> events, const EventSet& opened);

  // Reading a counter interrupts its CPU, so looks come ever more rarely, and once at the end.
  void look_if_due(bool is_last, ByteBuffer& output);

 private:
  using Clock = std::chrono::steady_clock;

  std::vector<records::Event> events_;
  const EventSet& opened_;
  std::vector<bool> reported_;  // By event. Once it has been, each later figure is too.
  std::chrono::seconds pause_{1};
  Clock::time_point next_look_ = Clock::now() + pause_;
};

}  // namespace hotline::capture

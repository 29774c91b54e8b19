#pragma once

#include <span>
#include <vector>

#include "capture/counting/counted_events.h"
#include "capture/opening/perf_event.h"
#include "records/counts.h"

namespace hotline::capture {

// The open counters of a run: one for each event, on each thread or each CPU.
class CounterSet {
 public:
  // Opens them, disabled. With `on_exec`, the target's exec enables them. The arguments must
  // outlive it. Throws Error.
  CounterSet(std::span<const CountedEvent> events, const Scope& scope, const CountRequest& request,
             bool on_exec);

  void switch_all(bool on) const;

  // What an event of Source::counter has counted since the last call for it, with those that are
  // counted under it. There is one count unless the request splits them.
  std::vector<records::EventCount> take(records::EventIndex event);

 private:
  struct Counter {
    Descriptor descriptor;
    records::CounterReading last;
  };
  // A thread or a CPU. An event that does not count there has no descriptor.
  struct Site {
    Place place;
    std::string thread;
    std::vector<Counter> counters;  // By event.
  };

  void open_at(Place place, const Scope& scope, bool on_exec);
  std::optional<records::CounterReading> advance(Site& site, records::EventIndex event) const;

  std::span<const CountedEvent> events_;
  const CountRequest& request_;
  std::vector<Site> sites_;
};

// A count of zero, with the event's name and unit.
records::EventCount empty_count_of(const CountedEvent& event);

}  // namespace hotline::capture

#include "capture/opening/sustainable_rate.h"

#include <algorithm>

#include <fmt/format.h>

namespace hotline::capture {

Request with_sustainable_rate(Request request, size_t sampled_cpus, size_t own_cpus,
                              Notices& notices) {
  // Stacks a second. That leaves room for code that is met for the first time, and for the screen.
  constexpr u64 stacks_for_each_cpu = 32'000;
  // One thread reads the rings and one counts, so more CPUs than this are not relied on.
  constexpr size_t most_cpus_of_use = 4;
  if (request.call_graph.mode != CallGraphMode::dwarf || request.frequency || request.period) {
    return request;
  }
  const u64 stacks = stacks_for_each_cpu * std::min(own_cpus, most_cpus_of_use);
  // A wall-clock run also follows every switch, and looks at the threads that wait.
  const u64 frequency = std::max<u64>((request.wall ? stacks / 2 : stacks) / sampled_cpus, 1);
  if (frequency >= request.usual_frequency) return request;
  request.usual_frequency = frequency;
  notices.add(Severity::note,
              fmt::format("sampling at about {} Hz, to keep up with the stacks of {} CPUs; -F sets "
                          "another rate",
                          frequency, sampled_cpus));
  return request;
}

}  // namespace hotline::capture

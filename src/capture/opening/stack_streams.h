#pragma once

// A stack copy has a fixed size, and takes that much of the ring however shallow the stack is. A
// large one leaves room for few samples, and a small one cuts the stacks of compilers. Nor can size
// or rate be changed in events that threads have inherited. So plain -g opens up to four at once:
//
//   shallow   8 KB, at three quarters of the rate. Those that its copy cuts are dropped.
//   deep      64 KB, at a quarter of the rate. Those deeper than 8 KB stand in for the dropped.
//   dense     64 KB, at three quarters, or at half if the ring is small. It starts switched off.
//   backstop  8 KB, some 40 times a second. It counts only while the others' ring is full.
//
// Each sample is then weighed by the chance of taking it (ingest/stream_weights.h), so shares stay
// true. Nothing has to react in time: the backstop is there even if hotline gets no CPU for
// seconds.
//
// A timer's streams are switched as the run goes on (rings/stream_choice.h):
//
// - The shallow one is off while nearly all its samples would be dropped.
// - It is off for good if the sampled threads switch very often, since each switch between threads
//   sets the CPU's timer once more for each stream.
// - The dense one replaces the deep one while stacks are cut at 64 KB. Samples that are closer in
//   time share more frames, so more of them can be joined (ingest/stack_joiner.h).

#include <vector>

#include "capture/events/event_spec.h"
#include "capture/opening/scope.h"

namespace hotline::capture {

// Whether the request leaves hotline free to do that. `specs` are ready to be opened.
bool suits_stack_streams(const std::vector<EventSpec>& specs, const Request& request,
                         const Scope& scope);

// In bytes, on each CPU.
struct StreamRings {
  size_t main = 0;
  size_t copies = 0;
};

// Turns each of `specs` into its shallow stream, and appends the others, at rates that fit `rings`.
void add_stack_streams(std::vector<EventSpec>& specs, const Request& request, StreamRings rings,
                       Notices& notices);

// For a run with stack copies and no streams: lowers the default rate until it fits the ring.
void fit_rate_to_ring(std::vector<EventSpec>& specs, const Request& request, size_t ring_size,
                      Notices& notices);

// The event as a run describes it: a main event has the rate of its streams together.
records::Event described_event(const std::vector<EventSpec>& specs, records::EventIndex index);

}  // namespace hotline::capture

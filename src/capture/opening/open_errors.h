#pragma once

// perf_event_open has a handful of errno values for dozens of causes. These find the true one.

#include "base/error.h"
#include "capture/opening/perf_event.h"

namespace hotline::capture {

// For an event that does not open even on hotline's own thread, or on a CPU.
Error why_event_is_refused(const records::Event& event, Place place, int failure);

// For a thread that this user may not sample.
Error why_thread_is_refused(i32 tid);

// For a run whose events need more descriptors than it may have.
Error too_few_descriptors(size_t needed);

// Throws that error unless there is room for the files that a run reads and writes. Without it, a
// file that cannot be opened would pass for one that is not there.
void require_spare_descriptors(size_t needed);

}  // namespace hotline::capture

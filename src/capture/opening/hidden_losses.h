#pragma once

#include "base/notices.h"
#include "capture/rings/mapped_ring.h"

namespace hotline::capture {

// Before Linux 6.0, losses are told only in front of the next record that fits the ring, and after
// the end of a run there is none. This writes one, and returns the count that comes with it. `ring`
// reads `mapped`, and has been emptied for the last time.
u64 fetch_hidden_losses(u32 cpu, const MappedRing& mapped, Ring& ring, Notices& notices);

}  // namespace hotline::capture

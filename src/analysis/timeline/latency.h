#pragma once

#include "base/notices.h"
#include "profile/snapshot.h"

namespace hotline::analysis {

// Divides each sample's period by the number of threads that were running about then, as the
// samples of `metric` tell it. A serial step then has its share of the elapsed time. The snapshot
// must have a timeline.
profile::Snapshot weighed_by_latency(profile::Snapshot snapshot, profile::MetricIndex metric);

// Says so if a long run's timeline is coarser than that needs.
void note_coarse_latency(const profile::Timeline& timeline, Notices& notices);

}  // namespace hotline::analysis

#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/notices.h"
#include "capture/rings/mapped_ring.h"

namespace hotline::capture {

// The rings of each CPU, which the events on that CPU write to.
//
// Each belongs to an idle event on hotline's own thread. Were it a sampled thread's, polling it
// would report a hang-up for ever once that thread had exited.
struct CpuRing {
  MappedRing main;
  // For the streams that copy stacks at the full rate, so that they cannot crowd out the rest.
  std::optional<MappedRing> copies;
};
using CpuRings = std::map<u32, CpuRing>;

struct RingSize {
  size_t wanted = 0;
  size_t least = 0;  // A ring that no sample fits would not even tell of its losses.
};

// Enough for a pause of the reader at this rate, within a bound on all the rings together.
size_t suitable_ring_size(u64 bytes_per_second, size_t cpu_count);

// Where locked memory is short, the rings are smaller, and a notice of `severity` says so.
// Throws Error.
CpuRings map_cpu_rings(const std::vector<u32>& cpus, RingSize sizes, Severity severity,
                       Notices& notices);

// With a ring of copies too, as large as `wanted` if locked memory allows. Nothing if it allows
// none that is of use.
std::optional<CpuRings> map_rings_with_copies(const std::vector<u32>& cpus,
                                              std::optional<size_t> wanted);

}  // namespace hotline::capture

#include "capture/opening/cpu_rings.h"

#include <algorithm>
#include <bit>
#include <cerrno>

#include <fmt/format.h>

#include "capture/opening/open_errors.h"
#include "capture/opening/perf_event.h"

namespace hotline::capture {
namespace {

constexpr std::string_view more_locked_memory = "raise `ulimit -l` or kernel.perf_event_mlock_kb";

std::optional<CpuRings> try_ring_size(const std::vector<u32>& cpus, size_t size) {
  records::Event owner = dummy_event();
  owner.attr.watermark = 1;
  owner.attr.wakeup_watermark = size / 4;
  CpuRings rings;
  for (const u32 cpu : cpus) {
    const Place place{.tid = Place::self, .cpu = static_cast<i32>(cpu)};
    Opened opened = open_event(owner, place);
    if (opened.failure == EMFILE) throw too_few_descriptors(2 * cpus.size());
    if (opened.failure != 0) throw why_event_is_refused(owner, place, opened.failure);
    std::optional<MappedRing> ring = MappedRing::map(std::move(opened.descriptor), size);
    if (!ring) return std::nullopt;
    rings.emplace(cpu, std::move(*ring));
  }
  return rings;
}

}  // namespace

size_t suitable_ring_size(u64 bytes_per_second, size_t cpu_count) {
  constexpr u64 smallest = 512 << 10;  // What every user may lock on each CPU.
  constexpr u64 largest = 4 << 20;
  constexpr u64 all_together = 256 << 20;
  const u64 wanted = std::min(
      {std::bit_ceil(bytes_per_second / 4), largest, std::bit_floor(all_together / cpu_count)});
  return std::max(wanted, smallest);
}

CpuRings map_cpu_rings(const std::vector<u32>& cpus, RingSize sizes, Severity severity,
                       Notices& notices) {
  const size_t asked = std::bit_ceil(std::max(sizes.wanted, page_size()));
  const size_t least = std::bit_ceil(std::max(sizes.least, page_size()));
  const size_t wanted = std::max(asked, least);
  if (wanted > asked) {
    notices.add(Severity::note,
                fmt::format("each ring has {} KB rather than {}, so that samples fit", wanted >> 10,
                            asked >> 10));
  }
  for (size_t size = wanted; size >= least; size /= 2) {
    std::optional<CpuRings> rings = try_ring_size(cpus, size);
    if (!rings) continue;
    if (size < wanted) {
      notices.add(severity,
                  fmt::format("locked memory is short, so each ring has {} KB rather than {}; if "
                              "samples are lost, {}",
                              size >> 10, wanted >> 10, more_locked_memory));
    }
    return std::move(*rings);
  }
  throw Error("there is no locked memory left for even the smallest rings",
              fmt::format("end another profiler, or {}", more_locked_memory));
}

}  // namespace hotline::capture

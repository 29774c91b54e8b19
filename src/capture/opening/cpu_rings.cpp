#include "capture/opening/cpu_rings.h"

#include <algorithm>
#include <bit>
#include <cerrno>

#include <fmt/format.h>
#include <sys/resource.h>

#include "capture/opening/open_errors.h"
#include "capture/opening/perf_event.h"

namespace hotline::capture {
namespace {

constexpr std::string_view more_locked_memory = "raise `ulimit -l` or kernel.perf_event_mlock_kb";

constexpr u64 largest_ring = 4 << 20;
constexpr u64 all_rings_together = 256 << 20;

std::optional<MappedRing> try_ring(u32 cpu, size_t size, size_t cpu_count) {
  records::Event owner = dummy_event();
  owner.attr.watermark = 1;
  owner.attr.wakeup_watermark = size / 4;
  const Place place{.tid = Place::self, .cpu = static_cast<i32>(cpu)};
  Opened opened = open_event(owner, place);
  if (opened.failure == EMFILE) throw too_few_descriptors(2 * cpu_count);
  if (opened.failure != 0) throw why_event_is_refused(owner, place, opened.failure);
  return MappedRing::map(std::move(opened.descriptor), size);
}

// A size of zero is for no ring of copies.
std::optional<CpuRings> try_ring_size(const std::vector<u32>& cpus, size_t size,
                                      size_t copies_size = 0) {
  CpuRings rings;
  for (const u32 cpu : cpus) {
    std::optional<MappedRing> main = try_ring(cpu, size, cpus.size());
    std::optional<MappedRing> copies =
        main && copies_size != 0 ? try_ring(cpu, copies_size, cpus.size()) : std::nullopt;
    if (!main || (copies_size != 0 && !copies)) return std::nullopt;
    rings.emplace(cpu, CpuRing{std::move(*main), std::move(copies)});
  }
  return rings;
}

// All of a user's profilers share one allowance of locked memory, and each process has its own
// limit beyond that. Where that limit is of no use, the first profiler must not take the whole
// allowance.
bool must_leave_room(size_t cpu_count) {
  constexpr u64 useful_for_each_cpu = 128 << 10;
  rlimit own{};
  getrlimit(RLIMIT_MEMLOCK, &own);
  return own.rlim_cur / cpu_count < useful_for_each_cpu;
}

}  // namespace

size_t suitable_ring_size(u64 bytes_per_second, size_t cpu_count) {
  constexpr u64 smallest = 512 << 10;  // What every user may lock on each CPU.
  const u64 wanted = std::min({std::bit_ceil(bytes_per_second / 4), largest_ring,
                               std::bit_floor(all_rings_together / cpu_count)});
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

std::optional<CpuRings> map_rings_with_copies(const std::vector<u32>& cpus,
                                              std::optional<size_t> wanted) {
  constexpr size_t smallest_copies = 64 << 10;
  constexpr size_t smallest_main = 32 << 10;
  constexpr size_t largest_main = 1 << 20;
  const size_t largest = std::bit_ceil(
      wanted.value_or(std::min(largest_ring, std::bit_floor(all_rings_together / cpus.size()))));
  if (wanted)
    return largest < 4 * smallest_copies ? std::nullopt
                                         : try_ring_size(cpus, largest_main / 4, largest);
  for (size_t size = largest; size >= smallest_copies; size /= 2) {
    for (const size_t main : {std::min(size / 2, largest_main), size / 8}) {
      std::optional<CpuRings> rings =
          main < smallest_main ? std::nullopt : try_ring_size(cpus, main, size);
      if (!rings) continue;
      if (size == largest || size == smallest_copies || !must_leave_room(cpus.size())) return rings;
      rings.reset();
      rings = try_ring_size(cpus, std::max(main / 2, smallest_main), size / 2);
      if (rings) return rings;
    }
  }
  return std::nullopt;
}

}  // namespace hotline::capture

#include "capture/rings/mapped_ring.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace hotline::capture {

size_t page_size() { return sysconf(_SC_PAGESIZE); }

std::optional<MappedRing> MappedRing::map(Descriptor event, size_t size) {
  const size_t length = page_size() + size;
  void* start = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, event.get(), 0);
  if (start == MAP_FAILED) return std::nullopt;
  return MappedRing(std::move(event), Mapping(static_cast<perf_event_mmap_page*>(start), {length}));
}

bool MappedRing::receive_from(const Descriptor& writer) const {
  return ioctl(writer.get(), PERF_EVENT_IOC_SET_OUTPUT, event_.get()) == 0;
}

void MappedRing::Unmap::operator()(perf_event_mmap_page* start) const { munmap(start, length); }

}  // namespace hotline::capture

#pragma once

#include <memory>
#include <optional>

#include "base/file.h"
#include "capture/rings/ring.h"

namespace hotline::capture {

size_t page_size();

// An event's ring, mapped for as long as this lives. Other events can be told to write to it.
class MappedRing {
 public:
  // `size` is a power of two of pages. Nullopt if so much memory may not be locked.
  static std::optional<MappedRing> map(Descriptor event, size_t size);

  Ring ring() const { return Ring(*control_); }
  const Descriptor& event() const { return event_; }

  // Sends the records of `writer` here. It must be on the same CPU or, if on none, thread.
  bool receive_from(const Descriptor& writer) const;

 private:
  struct Unmap {
    size_t length;
    void operator()(perf_event_mmap_page* start) const;
  };
  using Mapping = std::unique_ptr<perf_event_mmap_page, Unmap>;

  MappedRing(Descriptor event, Mapping control)
      : event_(std::move(event)), control_(std::move(control)) {}

  Descriptor event_;
  Mapping control_;
};

}  // namespace hotline::capture

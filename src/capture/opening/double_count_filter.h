#pragma once

#include <optional>
#include <vector>

#include "base/flat_map.h"
#include "records/decoder.h"
#include "records/record_source.h"

namespace hotline::capture {

// Makes sure that a thread born while hotline attaches is counted once.
//
// Such a thread may have inherited all, some or none of its parent's events, and the kernel does
// not say which. So it gets a full set of its own, and whatever reaches the rings through the
// inherited ones is dropped here. An inherited event's records carry the id of the one that was
// opened, and that tells them apart. The thread's own children inherit both sets in turn.
class DoubleCountFilter {
 public:
  // `late_threads` has, for each such thread, the ids of its own events. `own_event` is that of
  // watchpoints or sightings. It is never inherited, so its samples all pass.
  DoubleCountFilter(std::span<const records::Event> events,
                    const FlatMap<i32, std::vector<u64>>& late_threads,
                    std::optional<records::EventIndex> own_event);

  // `batch` without the duplicates, valid until the next call.
  records::Batch filter(records::Batch batch);

 private:
  bool admit(records::Record record);
  void follow_fork(records::Record fork);

  records::Decoder decoder_;
  std::optional<records::EventIndex> own_event_;
  FlatMap<u64, i32> opened_on_;      // By id.
  FlatMap<i32, i32> counted_under_;  // By thread: the late thread that it is, or descends from.
  records::SampleRecord sample_;
  std::vector<records::Record> admitted_;
};

}  // namespace hotline::capture

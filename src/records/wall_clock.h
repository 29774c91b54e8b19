#pragma once

#include <optional>

#include "records/run_description.h"

namespace hotline::records {

// Turns the times of records into times of day, to compare them with the dates of files. Results
// are nanoseconds since 1970, or zero where the run does not tell. A time of zero stands for a
// record that the recorder made up, about something that happened at some earlier time.
//
// hotline's recordings tie the two clocks exactly. perf's mostly do not, and give only bounds.
class WallClock {
 public:
  explicit WallClock(const RunDescription& run);

  i64 at_latest(u64 time) const;
  i64 at_earliest(u64 time) const;

 private:
  std::optional<i64> exact_offset() const;

  bool live_;
  std::optional<i64> recorded_offset_;
  std::optional<i64> least_offset_;
  i64 written_ns_;
};

}  // namespace hotline::records

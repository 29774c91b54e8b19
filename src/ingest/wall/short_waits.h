#pragma once

#include <optional>

#include "ingest/wall/whereabouts.h"

namespace hotline::ingest {

// Waits of one thread that are too short for each to be seen. Their total is exact, and is shared
// among those that were: by looks, which meet waits in proportion to their time, and by departures,
// which meet them in proportion to their number.
class ShortWaits {
 public:
  enum class Trust { looks, departures };

  // The other kind of evidence gets only what the trusted kind leaves.
  explicit ShortWaits(Trust trust) : trust_(trust) {}

  void add(u64 length, u64 end, std::vector<Sighting> looks, std::optional<Sighting> departure);
  // Bills them if there is enough evidence, or if it `must`.
  void settle(bool must, const Bill& bill);

 private:
  // Returns how much of that was asleep.
  double share_by_looks(const Bill& bill);
  double share_by_departures(double awake_part, const Bill& bill);

  Trust trust_;
  u64 unbilled_ = 0;
  u64 count_ = 0;
  u64 last_end_ = 0;
  std::vector<Sighting> looks_;
  std::vector<Sighting> departures_;
  // In one wait: from being woken to running, and the part in which no look gets a stack.
  double usual_wake_up_ = 0;
  double usual_unseen_end_ = 0;
};

}  // namespace hotline::ingest

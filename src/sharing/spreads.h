#pragma once

#include <functional>
#include <span>
#include <vector>

#include "sharing/snapshot.h"

namespace hotline::sharing {

// A sampled access, with all that is needed to show its line later.
struct Visit {
  Access access;
  ProcessAddress line_address;
  std::optional<ImageAnchor> anchor;
  ByteMask used = 0;  // These two take in its vicinity.
  ByteMask written = 0;
  double weight = 0;
};

// The false sharing among visits, in time order, that is spread too thin for any line to show it.
std::vector<Spread> find_spreads(std::span<const Visit> visits);

// Finds spreads in a run of any length, a stretch of visits at a time.
class SpreadFinder {
 public:
  void add(Visit visit);
  void decay(double factor);
  std::vector<Spread> spreads() const;
  std::span<const Visit> recent_visits() const { return stretch_; }

  // As in LineTable.
  void for_each_touch(const std::function<void(Touch&)>& visit);

 private:
  std::vector<Visit> stretch_;
  std::vector<Spread> earlier_;
};

}  // namespace hotline::sharing

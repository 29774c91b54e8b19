#pragma once

#include "analysis/timeline/episodes.h"
#include "export/html/scope_data.h"
#include "export/html/timed_costs.h"
#include "export/subject.h"

namespace hotline::exports {

// When the samples of one event were taken, in which threads, and what was found among them.
class PageTimeline {
 public:
  // Only one recording has one clock, and a short one has nothing to show.
  static bool is_possible(const Subject& subject, records::EventIndex event);

  // The first of `scopes` is of all threads.
  PageTimeline(const Subject& subject, std::span<const Scope> scopes);

  bool empty() const { return timed_.costs.empty(); }

  // A `Timeline` of web/src/data.js. `page_boxes` is from the first scope's data.
  Json data(NameTable& names, std::span<const u32> page_boxes, size_t most_bytes) const;

 private:
  void add_costs(const Subject& subject, std::span<const Scope> scopes);
  // Returns the lane of each of the snapshot's threads.
  std::vector<u32> choose_lanes();
  Json finding_data(const analysis::Episodes& episodes, NameTable& names) const;

  analysis::SharedActivity activity_;
  bool has_findings_ = false;  // They were looked for.
  std::vector<analysis::Episodes> findings_;
  Json lanes_ = Json::array();
  Json tracks_ = Json::array();
  TimedCosts timed_;
};

}  // namespace hotline::exports

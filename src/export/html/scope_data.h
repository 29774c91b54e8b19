#pragma once

#include "analysis/calls/flame_graph.h"
#include "analysis/hot_spots.h"
#include "export/html/name_table.h"

namespace hotline::exports {

// The hot functions and the flame graphs of one event, in all threads or in those of one name.
class Scope {
 public:
  // `spots` has calls.
  explicit Scope(analysis::SharedHotSpots spots);

  const analysis::HotSpots& spots() const { return *spots_; }
  const profile::Weight& whole() const { return spots_->admitted.front(); }

  const std::vector<analysis::HotSpot>& rows() const { return spots_->rows; }
  const analysis::FlameGraph& callers_first() const { return callers_first_; }
  size_t boxes() const { return callers_first_.boxes().size(); }

  // The rows with the most of their own, and those with the most together with their callees.
  // Heaviest first, by their own.
  std::vector<const analysis::HotSpot*> hottest(size_t by_self, size_t by_total) const;

  // A `Scope` of web/src/data.js. For `page_boxes`, see flame_data().
  Json data(NameTable& names, size_t most_rows, size_t most_boxes,
            std::vector<u32>* page_boxes) const;

 private:
  Json row_data(const analysis::HotSpot& row, NameTable& names) const;
  const analysis::FlameGraph& callees_first() const;

  analysis::SharedHotSpots spots_;
  analysis::FlameGraph callers_first_;
  mutable std::optional<analysis::FlameGraph> callees_first_;  // Made when it is first needed.
};

}  // namespace hotline::exports

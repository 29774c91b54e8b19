#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "analysis/attribution/attribution.h"
#include "analysis/calls/call_graph.h"
#include "analysis/filter.h"
#include "analysis/function_ref.h"
#include "analysis/keys.h"

namespace hotline::analysis {

struct HotSpotQuery {
  // Several stand side by side, and rows rank by the first.
  std::vector<profile::MetricIndex> metrics{0};
  Fields keys{Field::dso, Field::symbol};
  // Measures fall and keys rise. By default: children and overhead, then the keys.
  Fields order;
  Filter filter;
  // 100% is what the filter admits, and not all that it does not hide.
  bool relative = false;
  Attribution attribution;

  // Rows have call trees. The profile must have counted callers.
  std::optional<CallGraphStyle> calls;
  bool inlined = true;      // In those and for the key `function`, inlined functions are frames.
  bool children = false;    // Callers are rows too. Needs `calls`, and no hierarchy.
  bool is_latency = false;  // As the snapshot is. It is only for headings.
  bool full_paths = false;  // Of source files.
  // Each key is a level of a tree, whose rows are listed parents first.
  bool hierarchy = false;

  double least_percent = 0;
  double least_samples = 0;
  size_t most_rows = 0;  // Zero for all.
  // By default, a list by function or line has waits at their callers.
  std::optional<WaitPlacement> waits;

  bool has_children() const { return children && calls && !hierarchy; }
  bool needs_lines() const;
  // A list by function is for finding where the time is spent, so it ranks by Self.
  bool ranks_by_children() const { return has_children() && !contains(keys, Field::function); }
  Naming naming() const;
  // Only in a list by ELF function does each keep the samples that perf gives it.
  Reach reach() const;
  // Even with no trees: a sample at a function's start is charged to the call on its stack.
  bool needs_callers() const {
    return calls || attribution.own_code ||
           (!attribution.as_sampled && reach() == Reach::across_calls);
  }
};

// Code that the keys do not tell apart.
struct Place {
  NamedFrame code;  // The most sampled part of it, with its innermost line.
  u32 number = 0;   // Its index among the places.
};

struct Cost {
  profile::Weight self;
  profile::Weight children;  // With its callees. Zero unless the query has children.

  Cost& operator+=(const Cost& other);
};

// A large machine has a hundred thousand rows on each screen, so the usual one allocates nothing.
using Costs = boost::container::small_vector<Cost, 1>;

struct HotSpot {
  u64 id = 0;                  // The same in every snapshot of a run, for the same keys.
  const Task* task = nullptr;  // One of those that the keys do not tell apart.
  const Place* place = nullptr;
  // How many of the query's keys it stands for: all, except on the upper levels of a hierarchy.
  size_t keys = 0;
  Costs costs;  // For each of the query's metrics.
  std::optional<u32> graph_row;
  u32 call_depth = 0;  // Where children tie, callers come before their callees.
  // Nonzero in the one row that parked threads are folded into. It has no share of the whole.
  u32 parked_threads = 0;

  KeySource source() const { return {task, &place->code}; }
};

// The answer to a query. Its rows point into it, so it stays where it was made.
struct HotSpots {
  profile::SharedSnapshot snapshot;  // As it was sampled.
  HotSpotQuery query;
  std::vector<HotSpot> rows;

  // For each of the query's metrics.
  std::vector<profile::Weight> whole;     // What 100% is.
  std::vector<profile::Weight> admitted;  // What passed the filter.
  std::vector<profile::Weight> idle;      // What `hide_idle` hid.

  std::deque<Task> tasks;
  std::deque<Place> places;
  std::optional<CallGraph> graph;

  // `event` is a position in the query's metrics.
  double percent(const profile::Weight& weight, size_t event = 0) const;
  // What the row ranks by: its share with children, or its own.
  double percent(const HotSpot& row) const;
  // In a hierarchy.
  bool has_rows_under(size_t row) const {
    return row + 1 < rows.size() && rows[row + 1].keys > rows[row].keys;
  }
  // Empty unless the query has calls.
  CallTree call_tree(const HotSpot& row) const;
};

using SharedHotSpots = std::shared_ptr<const HotSpots>;

// Finds the hot spots of one run's snapshots, and remembers the names of addresses from each to
// the next. One thread at a time may call, and not the screen's.
class HotSpotFinder {
 public:
  SharedHotSpots find(profile::SharedSnapshot snapshot, HotSpotQuery query);

 private:
  std::optional<FrameNames> names_;
  Naming naming_;
  Attributor attributor_;
};

// Raw. `verbose` gives an object's whole path, and a function's most sampled address.
inline std::string cell_text(const HotSpot& row, Field key, bool verbose = false) {
  return cell_of(key_of(key), row.source(), verbose);
}

// Nothing unless an ELF function holds the code.
std::optional<FunctionRef> function_of(const NamedFrame& code);

// The query's filter, narrowed to the samples behind `row`.
Filter filter_for_row(const HotSpotQuery& query, const HotSpot& row);

// The events that are worth a table each, and with `grouped`, each group's events together.
// Dummy events are left out, unless there are no others.
std::vector<std::vector<records::EventIndex>> event_sets(const records::RunDescription& run,
                                                         bool grouped);

}  // namespace hotline::analysis

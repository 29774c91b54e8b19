#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/calls/call_graph.h"
#include "analysis/field.h"
#include "analysis/filter.h"
#include "analysis/function_ref.h"

namespace hotline::analysis {

struct HotSpotQuery {
  // Several stand side by side, and rows rank by the first.
  std::vector<records::EventIndex> events{0};
  Fields keys{Field::dso, Field::symbol};
  // Measures fall and keys rise. By default: children, overhead, then the keys.
  Fields order;
  Filter filter;
  // 100% is what the filter admits, and not all that it does not hide.
  bool relative = false;

  // Rows have call trees. The profile must have counted callers.
  std::optional<CallGraphStyle> calls;
  bool inlined = true;      // In those, inlined functions are frames.
  bool children = false;    // Callers are rows too. Needs `calls`, and no hierarchy.
  bool full_paths = false;  // Of source files.
  // Each key is a level of a tree, whose rows are listed parents first.
  bool hierarchy = false;

  double least_percent = 0;
  double least_samples = 0;
  size_t most_rows = 0;  // Zero for all.

  bool has_children() const { return children && calls && !hierarchy; }
  bool needs_lines() const;
};

// A thread on a CPU, standing for all those that the keys do not tell from it.
struct Task {
  std::string_view comm;
  i32 pid = 0;
  i32 tid = 0;
  i32 cpu = 0;
  std::string_view thread_name;  // The last comm that the thread had.
  std::string_view process_name;
  u32 recording = 0;  // As in ThreadLabel.
};

// Code that the keys do not tell apart.
struct Place {
  NamedFrame code;  // The most sampled part of it, with its innermost line.
  std::string function;
  std::string line;
};

struct Cost {
  profile::Weight self;
  profile::Weight children;  // With its callees. Zero unless the query has children.

  Cost& operator+=(const Cost& other);
};

struct HotSpot {
  u64 id = 0;  // The same in every snapshot of a run, for the same keys.
  const Task* task = nullptr;
  const Place* place = nullptr;
  // How many of the query's keys it stands for: all, except on the upper levels of a hierarchy.
  size_t keys = 0;
  std::vector<Cost> costs;  // For each of the query's events.
  std::optional<size_t> graph_row;
  u32 call_depth = 0;  // Where children tie, callers come before their callees.
};

// The answer to a query. Its rows point into it, so it stays where it was made.
struct HotSpots {
  profile::SharedSnapshot snapshot;
  HotSpotQuery query;
  std::vector<HotSpot> rows;

  // For each of the query's events.
  std::vector<profile::Weight> whole;     // What 100% is.
  std::vector<profile::Weight> admitted;  // What passed the filter.
  std::vector<profile::Weight> idle;      // What `hide_idle` hid.

  std::deque<Task> tasks;
  std::deque<Place> places;
  std::optional<CallGraph> graph;

  // `event` is a position in the query's events.
  double percent(const profile::Weight& weight, size_t event = 0) const;
  // What the row ranks by: its share with children if there are any, else its own.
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
};

// A key's cell as perf has it, without padding: "[.] main", "4711:worker", "003". Raw.
std::string cell_text(const HotSpot& row, Field key);

// The ELF function that holds the code, if there is one.
std::optional<FunctionRef> function_of(const NamedFrame& code);

// perf's letter for who was running: '.', 'k', 'g', 'u' or 'H'.
char mode_letter(records::CpuMode mode);

// The query's filter, narrowed to the samples behind `row`, as far as a filter can tell them.
Filter filter_for_row(const HotSpotQuery& query, const HotSpot& row);

// The events that are worth a table each, and with `grouped`, each group's events together.
// Dummy events are left out, unless there are no others.
std::vector<std::vector<records::EventIndex>> event_sets(const records::RunDescription& run,
                                                         bool grouped);

}  // namespace hotline::analysis

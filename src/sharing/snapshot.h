#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/flat_map.h"
#include "binary/module_table.h"
#include "records/run_description.h"
#include "sharing/access.h"

namespace hotline::sharing {

// Equal touches, summed. The counts are whole numbers, until they fade.
struct Row {
  Touch touch;
  ProcessAddress code_address;
  std::shared_ptr<const Witness> witness;  // Of the first of them. Null from hardware.
  double count = 0;
  double weight = 0;
  double meetings = 0;
  double overlaps = 0;  // The meetings that were over these very bytes.
  bool had_company = false;
};

// How far a line is from the start of the nearest code below it. If the line holds a global, that
// code is of the same module.
struct ImageAnchor {
  binary::Location code;
  u64 distance = 0;
};

struct Line {
  LineId id;
  ProcessAddress address;  // In the first process that was seen to use it.
  std::optional<ImageAnchor> anchor;
  std::vector<Row> rows;
  double sampled_meetings = 0;
  double watched_meetings = 0;
  double bursts = 0;  // That caught a busy writer.
  bool is_block_edge = false;
  u64 physical_address = 0;  // The latest.
  u64 physical_changes = 0;  // How often it differed from the one before: perf's "PA cnt".
};

// False sharing over many lines, each of which is seldom sampled.
struct Spread {
  FlatMap<profile::Frame, double> weights;  // By instruction: the time that it spends on them.
  double lines = 0;                         // An estimate.
  Line example;                             // Its rows have no weight.

  double weight() const {
    double total = 0;
    for (const auto& [code, part] : weights) total += part;
    return total;
  }
};

struct Totals {
  double samples = 0;
  // From the timer, as sums of periods:
  double time = 0;
  double unresolved_time = 0;
  double parallel_time = 0;  // While another CPU was being sampled too.
  double unresolved_parallel_time = 0;
  double hits = 0;
  double elapsed = 0;      // From the first tick to the last.
  double lifetimes = 0;    // The same for each thread, summed.
  double cpu_changes = 0;  // From one tick to the next.
  // From hardware:
  Counters counters;

  u64 lost = 0;
  u64 forgotten = 0;  // Accesses dropped to bound memory.
};

// The lines that may be contended, at one moment. Nothing in it changes.
struct Snapshot {
  std::shared_ptr<const records::RunDescription> run;
  std::shared_ptr<const binary::ModuleTable> modules;
  Source source = Source::hardware;
  u32 line_size = line_bytes;

  std::vector<Line> lines;
  std::vector<Spread> spreads;
  std::vector<profile::StackNode> stacks;     // Indexed by StackId.
  std::vector<process::ThreadLabel> threads;  // Sorted by serial.
  Totals totals;

  const process::ThreadLabel& thread_of(const Touch& touch) const {
    return *std::ranges::lower_bound(threads, touch.thread, {}, &process::ThreadLabel::serial);
  }
};

using SharedSnapshot = std::shared_ptr<const Snapshot>;

}  // namespace hotline::sharing

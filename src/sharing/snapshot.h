#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "binary/module_table.h"
#include "records/run_description.h"
#include "sharing/access.h"

namespace hotline::sharing {

// Equal touches, summed. The counts are whole numbers, until they fade.
struct Row {
  Touch touch;
  ProcessAddress code_address;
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
  double bursts = 0;         // That caught a busy writer.
  u64 physical_address = 0;  // The latest.
  u64 physical_changes = 0;  // How often it differed from the one before: perf's "PA cnt".
};

struct Totals {
  double samples = 0;
  // From the timer, as sums of periods:
  double time = 0;
  double unresolved_time = 0;
  double parallel_time = 0;  // While another CPU was being sampled too.
  double hits = 0;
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
  std::vector<profile::StackNode> stacks;     // Indexed by StackId.
  std::vector<process::ThreadLabel> threads;  // Sorted by serial.
  Totals totals;

  const process::ThreadLabel& thread_of(const Touch& touch) const {
    return *std::ranges::lower_bound(threads, touch.thread, {}, &process::ThreadLabel::serial);
  }
};

using SharedSnapshot = std::shared_ptr<const Snapshot>;

}  // namespace hotline::sharing

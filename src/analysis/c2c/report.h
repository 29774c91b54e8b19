#pragma once

// What c2c finds, as plain data for every view. All text is raw: make it printable to show it.

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/calls/call_graph.h"
#include "analysis/names/qualifiers.h"
#include "base/notices.h"
#include "sharing/snapshot.h"

namespace hotline::analysis::c2c {

enum class Verdict { unknown, false_sharing, true_sharing, mixed };

// A verdict is `mixed` if each cause has this much of the cost.
constexpr double least_share_of_a_cause = 0.1;

// "unknown", "false", "true" or "mixed".
std::string_view name_of(Verdict verdict);

// What hardware lines are ranked by.
enum class Metric { total_hitm, local_hitm, remote_hitm, peer };

sharing::Traits traits_of(Metric metric);

// What tells the rows of perf's table of offsets apart, beside the offset.
enum class Coalesce { pid, tid, iaddr, dso };

// An instruction, and the user's own code that led to it.
struct Site {
  profile::Frame code;
  std::string symbol;  // The function that holds the instruction, or its address.
  std::string object;
  // These three look through inlined library code, and through library calls where callers were
  // sampled. They are empty without debug information.
  std::string function;
  std::string file;
  u32 line = 0;
  bool through_call = false;  // The line is a caller's.
  std::string file_name;      // As `file` is shown.
  // What `symbol` and `function` stand for.
  ShownFunction holder;
  ShownFunction written_in;

  // "cache.cpp:52", or nothing.
  std::string source_line() const;
};

struct Callers {
  std::shared_ptr<const CallGraph> graph;  // The tree borrows from it.
  CallTree tree;
};

// What one line of source did to one range of bytes.
struct Access {
  sharing::ByteRange bytes;
  size_t field = 0;  // Indexes Line::fields.
  Site site;
  std::set<i32> tids;
  double reads = 0;  // Samples. From the timer, an update counts under both.
  double writes = 0;
  double watched_writes = 0;
  double percent = 0;  // On the scale of Line::percent.
  std::optional<Callers> callers;
};

// What a piece of data is called. All is empty for one that could not be named.
struct DataName {
  std::string field;   // "Slot::count", "counts[3]", "total"
  std::string path;    // From a variable, where one is known: "slots[3].count"
  std::string type;    // "std::atomic<long>"
  std::string object;  // The global, or else the type that was pointed to.
  std::string owner;   // The structure that it is a member of: "Slot"
  u64 owner_size = 0;
  std::optional<i64> owner_start;  // Both are counted from the start of the line.
  i64 start = 0;
  u64 size = 0;
  bool global = false;
};

// "slots[i].count" for "slots[3].count".
std::string with_any_index(std::string_view name);

struct Field {
  sharing::ByteRange bytes;  // Its part of the line.
  DataName name;
  std::set<i32> readers;
  std::set<i32> writers;
  double percent = 0;
  bool truly_shared = false;  // One thread writes bytes of it that another uses.

  // Its name, or "bytes 8-15".
  std::string label() const;
};

// The bytes that one thread used.
struct ThreadUse {
  process::ThreadLabel thread;
  sharing::ByteMask read = 0;
  sharing::ByteMask written = 0;
};

// perf's figures for a line, or for a row of its offsets.
struct HardwareFigures {
  sharing::Counters counters;
  std::set<u32> memory_nodes;
  u64 physical_addresses = 0;
};

struct OffsetRow : HardwareFigures {
  struct Node {
    std::set<i32> cpus;
    sharing::Counters counters;
  };

  u8 offset = 0;
  process::ThreadLabel thread;  // This and the next two are of its first sample.
  ProcessAddress code_address;
  Site site;
  // Mean cycles.
  double remote_latency = 0;
  double local_latency = 0;
  double load_latency = 0;
  std::map<u32, Node> nodes;  // By where the accesses ran.
  std::optional<Callers> callers;
};

struct Line : HardwareFigures {
  sharing::LineId id;
  ProcessAddress address;
  Verdict verdict = Verdict::unknown;
  // From the timer, of all sampled time; from hardware, of all samples of the metric.
  double percent = 0;
  double false_percent = 0;      // The part of that which is false sharing.
  std::string object;            // That of its heaviest named field.
  std::vector<Field> fields;     // By offset.
  std::vector<Access> accesses;  // By field, then heaviest first.
  std::vector<ThreadUse> threads;
  std::string advice;              // One sentence.
  std::vector<OffsetRow> offsets;  // From hardware only.
  // It stands for about so many lines that are each too seldom sampled, and has the cost of all.
  std::optional<size_t> spread_over;
  bool is_block_edge = false;

  const Access& costliest_access() const;
};

// The lines that have one cause.
struct Finding {
  std::vector<size_t> lines;  // These two index Report::lines.
  size_t shown = 0;           // The one to draw.
  size_t line_count = 0;
  bool is_spread = false;  // The count is an estimate.
  Verdict verdict = Verdict::unknown;
  double percent = 0;
  double false_percent = 0;
  std::string advice;
};

// Why a report that finds nothing proves nothing.
struct Doubt {
  std::string cause;
  std::string remedy;
};

struct Query {
  std::optional<Metric> metric;  // By default total HITM, and peer on arm64.
  std::vector<Coalesce> coalesce{Coalesce::iaddr};
  bool show_all = false;  // Also the lines that cost next to nothing.
  bool source_lines = true;
  std::optional<CallGraphStyle> callers;
};

struct Report {
  std::shared_ptr<const records::RunDescription> run;
  std::shared_ptr<const binary::ModuleTable> modules;
  sharing::Source source = sharing::Source::hardware;
  u32 line_size = sharing::line_bytes;
  Query query;  // With its metric filled in.

  std::vector<Line> lines;  // Both are worst first.
  std::vector<Finding> findings;
  std::optional<Doubt> doubt;
  size_t slight_lines = 0;  // Left out for costing next to nothing.
  sharing::Totals totals;
  // From hardware: all the lines that have a HITM or peer sample, listed or not.
  size_t shared_lines = 0;
  sharing::Counters shared_counters;
  std::vector<Notice> notices;  // What the evidence lacks.

  struct Place {
    size_t finding = 0;
    size_t line = 0;
  };
  std::optional<Place> place_of(const sharing::LineId& id) const;

  double false_percent() const;
  // From the timer: the share of sampled time whose address could not be recovered.
  double unresolved_percent() const;
};

}  // namespace hotline::analysis::c2c

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/function_ref.h"

namespace hotline::analysis {

// What something cost in one of two recordings.
struct Amount {
  double samples = 0;
  double period = 0;   // Nanoseconds for a clock, else events.
  double percent = 0;  // Of that recording's whole period.
};

struct Change {
  Amount before;
  Amount after;
  // Sampling alone could have made the difference: see noise.h.
  bool period_is_noise = true;
  bool share_is_noise = true;

  double period() const { return after.period - before.period; }
  double points() const { return after.percent - before.percent; }
  // Either of the two measures.
  double by(bool share) const { return share ? points() : period(); }
  bool is_noise(bool share) const { return share ? share_is_noise : period_is_noise; }
};

// Code as it is known in both builds. All text is raw, and a part that is not compared is empty.
struct CodeName {
  std::string object;
  std::string function;
  std::string line;  // "file.cpp:12"

  bool operator==(const CodeName&) const = default;
};

// Where to annotate a row in one recording: its most sampled instruction.
struct SampledCode {
  FunctionRef function;
  ElfAddress address;
};

struct DiffRow {
  CodeName name;  // As in the new recording, if it is in both.
  Change change;
  std::string old_line;  // Where the line was, if an edit has moved it.
  std::string source;    // The line's text, if that is at hand.
  std::optional<SampledCode> old_code;
  std::optional<SampledCode> new_code;
};

// A function, in all the places where it is called or inlined.
struct DiffFunction {
  CodeName name;
  Change total;  // With its callees, counting each sample once.
  Change self;   // In its own code, and in what it inlines.
};

// A box of a differential flame graph: one chain of functions from a root, in either recording.
struct DiffBox {
  u32 function = 0;  // Indexes the graph's functions, but for the root, which has none.
  bool inlined = false;
  u32 parent = 0;
  Change total;
  Change self;
};

struct DiffFlame {
  // Depth first from the root, with siblings in order of name. Without recorded stacks, every
  // function stands on the root.
  std::vector<DiffBox> boxes;
  std::vector<DiffFunction> functions;
};

// One event in two recordings.
struct EventDiff {
  std::string event;
  bool is_time = false;  // Periods are nanoseconds.
  Change whole;
  std::vector<DiffRow> rows;  // Changes beyond noise first, and the largest of those first.
  DiffFlame flame;            // Empty unless it was asked for.
  size_t slight_rows = 0;     // Left out for being small in both recordings.
};

// What a row is.
enum class Grain { object, function, line };

struct ProfileDiff {
  std::string old_name;  // The recordings' paths. Raw.
  std::string new_name;
  Grain grain = Grain::function;
  bool children = false;  // Rows include their callees.
  bool by_share = false;  // Rows rank by change in share, and not in period.
  std::vector<EventDiff> events;
  std::array<double, 2> elapsed_seconds{};  // Old and new. Zero if it is not known.
};

}  // namespace hotline::analysis

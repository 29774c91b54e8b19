#pragma once

#include <optional>
#include <vector>

#include "analysis/annotation/annotation.h"

namespace hotline::analysis {

struct SourcePageRow {
  SourceLine line;
  std::optional<PlaceIndex> place;  // None for a line that has no code in this scope.
  bool leads_on = false;            // It has descents.
  bool starts_passage = false;      // It does not follow on from the row above.
};

// A scope as it was written: its lines in order, with those between and just around them. The file
// with most of its code comes first, and code that has no line comes last.
std::vector<SourcePageRow> source_page(const Annotation& annotation, InlineScope scope);

// Where a line leads: into code that it inlines, or to a function that it calls.
struct Descent {
  std::optional<InlineScope> inlined;
  std::optional<FunctionRef> callee;
  std::string name;
  profile::Weight total;  // For the first column.
};

// The costliest first.
std::vector<Descent> descents_from(const Annotation& annotation, PlaceIndex place);

// The hottest instruction that belongs to the place or to code that it inlines, or else the first.
InstructionIndex hottest_under(const Annotation& annotation, PlaceIndex place, PercentType type);

}  // namespace hotline::analysis

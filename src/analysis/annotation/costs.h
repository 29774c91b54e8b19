#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/annotation/listing.h"
#include "analysis/annotation/source_map.h"
#include "analysis/filter.h"
#include "profile/snapshot.h"

namespace hotline::analysis {

// What a percentage is a share of.
struct PercentType {
  bool global = false;  // The whole run, and not the function.
  bool hits = false;    // Samples, and not their periods.

  // "local period"
  std::string_view name() const;
  // "local-period"
  std::string option_name() const;
  double measure(const profile::Weight& weight) const {
    return hits ? weight.samples : weight.period;
  }
};

struct CodeCost {
  profile::Weight self;
  // With callees and, for a place, the code that it inlines.
  profile::Weight total;

  CodeCost& operator+=(const CodeCost& other) {
    self += other.self;
    total += other.total;
    return *this;
  }
};

// One event's samples in one function. A sample counts once, at the innermost frame that is in the
// function, so even with recursion the parts add up to the whole.
struct EventCosts {
  records::EventIndex event = 0;
  profile::Weight run;
  CodeCost function;
  std::vector<CodeCost> instructions;
  // Both are empty without source.
  std::vector<CodeCost> places;
  std::vector<CodeCost> written_lines;

  bool has_callees() const { return function.total.samples > function.self.samples; }

  // Locally, of the function's own samples.
  double percent(const profile::Weight& part, PercentType type) const;
  // Locally, of the function's samples together with its callees'.
  double percent_of_total(const profile::Weight& part, PercentType type) const;
};

// Of `filter`, only the choice of threads and what it hides apply.
std::vector<EventCosts> count_instructions(const profile::Snapshot& snapshot,
                                           const CodeListing& listing,
                                           const std::vector<records::EventIndex>& events,
                                           const Filter& filter);

// Fills in `places` and `written_lines` from `instructions`.
void charge_source(EventCosts& costs, const SourceMap& source);

}  // namespace hotline::analysis

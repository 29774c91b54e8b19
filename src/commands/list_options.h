#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/hot_spots.h"
#include "commands/call_graph_options.h"
#include "commands/options.h"

namespace hotline::commands {

// Adds a comma-separated list to `names`. As in perf, "file://PATH" stands for the names in that
// file, one a line.
Options::Handler name_collector(std::vector<std::string>& names);

void declare_own_code_option(Options& options, bool& own_code);

// The options that shape the list of hot spots, in `top` and `report` alike.
class ListOptions {
 public:
  // `top` has other uses for the short names of --fields, --comms, --dsos and --symbols.
  enum class Dialect { top, report };

  void declare(Options& options, Dialect dialect);

  // For the browser: unless keys or columns were chosen, it lists functions as they were written.
  void default_to_functions();
  // For a wall-clock run: those functions are told apart by their waits, and parked threads fold.
  void expect_waits() { has_waits_ = true; }

  // `calls` is null unless the samples have stacks. The query's events are left to the caller.
  analysis::HotSpotQuery query(const CallGraphViewing* calls) const;
  analysis::Fields columns(const CallGraphViewing* calls) const;

 private:
  analysis::Fields sort_keys() const;
  analysis::Fields ranking(bool children) const;

  analysis::Fields default_keys_;
  analysis::Fields sort_;
  analysis::Fields fields_;
  analysis::Filter filter_;
  bool show_samples_ = false;
  bool show_period_ = false;
  bool hierarchy_ = false;
  bool full_paths_ = false;
  bool relative_ = false;
  bool own_code_ = false;
  bool by_function_ = false;
  bool has_waits_ = false;
  bool with_parked_ = false;
  std::optional<double> least_percent_;
};

}  // namespace hotline::commands

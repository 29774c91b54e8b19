#pragma once

#include <array>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "analysis/annotation/annotation.h"
#include "analysis/annotation/copies.h"
#include "analysis/attribution/attribution.h"

namespace hotline::analysis {

struct AnnotatorOptions {
  isa::Syntax syntax = isa::Syntax::att;
  SourcePaths sources;
  // Whether all events stand side by side, or none. By default, those of a group do.
  std::optional<bool> group;
};

struct AnnotationRequest {
  FunctionRef function;
  records::EventIndex event = 0;  // The rest of its group comes with it.
  Filter filter;
  bool as_sampled = false;
};

enum class WithSource {
  if_loaded,
  yes,  // May wait seconds for DWARF.
};

// Annotates the functions of one run. It remembers their code and source, so that doing one again
// only recounts. Any thread may call.
class Annotator {
 public:
  explicit Annotator(AnnotatorOptions options) : options_(std::move(options)) {}

  const SourcePaths& sources() const { return options_.sources; }

  // Throws Error if the function's code cannot be read or decoded.
  Annotation annotate(const profile::SharedSnapshot& sampled, const AnnotationRequest& request,
                      WithSource with_source);

  // With the timer samples of user code, or of the kernel, moved to their causes.
  profile::SharedSnapshot with_waits_at_calls(const profile::SharedSnapshot& snapshot);
  profile::SharedSnapshot charged(const profile::SharedSnapshot& snapshot, bool in_kernel);

  // The run's events, in the sets that are shown side by side.
  std::vector<std::vector<records::EventIndex>> column_sets(
      const records::RunDescription& run) const;
  // The events that are shown together with `event`, itself among them.
  std::vector<records::EventIndex> shown_with(const records::RunDescription& run,
                                              records::EventIndex event) const;

 private:
  struct Remembered;

  struct Charged {
    Charger charger;
    profile::SharedSnapshot sampled;
    profile::SharedSnapshot result;
  };
  struct Hosts {
    HostIndex index;
    std::weak_ptr<const profile::Snapshot> indexed;
  };

  CodeListing list_with_distinct_names(const profile::Snapshot& snapshot, const Remembered& known);
  std::shared_ptr<Remembered> recall(const binary::Module& module, FunctionRef function,
                                     const std::function<profile::SharedSnapshot()>& counted);
  std::vector<const binary::Symbol*> hosts_of(const profile::SharedSnapshot& snapshot,
                                              FunctionRef function);
  std::shared_ptr<const SourceFile> source_file(const binary::Module& module,
                                                const binary::SourceFrame& frame);

  AnnotatorOptions options_;
  std::mutex mutex_;
  std::list<std::shared_ptr<Remembered>> recent_;  // The last used first.
  std::map<std::pair<binary::ModuleId, std::string>, std::weak_ptr<const SourceFile>> files_;
  std::mutex charging_mutex_;
  Attributor waits_;
  std::array<Charged, 2> charged_;  // User code, and the kernel.
  std::mutex hosts_mutex_;
  std::map<binary::ModuleId, Hosts> hosts_;
  std::mutex names_mutex_;
  DistinctFunctions names_{Beside::object};
  // For each module, how many counts there were when its sampled functions went into `names_`.
  std::map<binary::ModuleId, size_t> named_counts_;
};

}  // namespace hotline::analysis

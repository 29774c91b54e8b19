#pragma once

#include <memory>
#include <string>
#include <vector>

#include "profile/profile.h"
#include "session/input.h"
#include "session/sample_filter.h"

namespace hotline::binary {
class SameBuilds;
}

namespace hotline::session {

struct InputListOptions {
  std::vector<std::string> paths;
  bool force = false;
  bool merge_core_types = true;

  // One for each path, or the default. Throws UsageError.
  std::vector<InputOptions> each() const;
};

// Adds the notices about one of several recordings to `all`, each saying which it is about.
void pass_on_notices(const Notices& own, const std::string& name, Notices& all);

// One recording or several, as one run. Each is read with its own processes, kernel and JIT code.
// Events are numbered as in the first, and ThreadLabel::recording tells apart equal pids.
class MergedInput {
 public:
  // Throws Error, also if the recordings are of different events.
  MergedInput(const InputListOptions& options, const binary::SymbolOptions& symbols,
              std::shared_ptr<Notices> notices);
  ~MergedInput();

  // "a.data", "a.data and b.data", "a.data and 2 more".
  std::string name() const;
  // Indexed by ThreadLabel::recording.
  const std::vector<std::unique_ptr<Input>>& parts() const { return parts_; }
  // Of several recordings: their events, and whatever else they all agree on.
  const std::shared_ptr<const records::RunDescription>& description() const { return description_; }
  // Has the modules of all of them.
  const std::shared_ptr<binary::ModuleTable>& modules() const { return parts_.front()->modules(); }
  bool can_run_again() const;

  struct Reading {
    SampleFilter filter;  // A percentage of time is of each recording.
    ingest::IngestOptions ingest;
    bool quietly = false;  // No progress, for when the terminal is in other use.
  };

  // Feeds the sinks one recording after another, each in time order and by its own clock. Thread
  // serials are unique across them. Returns the number of samples that the filter left out.
  //
  // Until count() has ended, one build may be several modules. Sample::record, and records that
  // are not samples, are as their own recording has them.
  u64 run(const std::vector<profile::SampleSink*>& sinks, const Reading& reading);

  struct Counted {
    std::shared_ptr<profile::Snapshot>
        snapshot;  // Each build is one module in it, wherever it was loaded.
    u64 skipped = 0;
  };
  // As run(), and counts the samples too. Waits are explained.
  Counted count(const profile::Detail& detail, const Reading& reading,
                const std::vector<profile::SampleSink*>& sinks = {});

 private:
  struct Counting {
    profile::SampleSink* unfiltered;  // It may be null.
    profile::Profile& profile;
    profile::Snapshot& result;
  };

  u64 run_part(u32 part, const std::vector<profile::SampleSink*>& sinks, const Reading& reading,
               const Counting* counting = nullptr);

  std::shared_ptr<Notices> notices_;
  binary::SymbolOptions symbols_;
  std::vector<std::unique_ptr<Input>> parts_;
  // What each of several has to say about itself, to be passed on under its name.
  std::vector<std::shared_ptr<Notices>> part_notices_;
  std::shared_ptr<const records::RunDescription> description_;
  std::vector<std::vector<records::EventIndex>> event_numbers_;  // By part, then by its event.
  std::unique_ptr<binary::SameBuilds> builds_;
};

}  // namespace hotline::session

#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/notices.h"
#include "binary/module_table.h"
#include "profile/sample.h"
#include "records/record_source.h"

namespace hotline::ingest {

struct IngestOptions {
  // Without it, a stack is only the sampled instruction, and nothing is unwound.
  bool callers = true;
  // Keep so many innermost frames, and mark the cut.
  std::optional<size_t> max_stack;
  // Say in a notice how many stacks fall short of their roots.
  bool report_truncation = true;
  // Where a recorded chain ends in addresses at which nothing is mapped, put [truncated] instead.
  bool trim_stray_callers = false;
  bool pass_switches = true;  // Otherwise no sink gets the records of context switches.
  // For a live run with no end in sight: free the modules that no process and no sink still needs.
  // Each sink that keeps frames must have mark_modules().
  bool retires_modules = false;
  profile::DeriverMaker make_deriver = nullptr;
};

// The one dispatcher, for live runs and files alike: takes each record through the stages of
// stages.h, to the sinks. A malformed record is counted in a notice and skipped.
class Ingest {
 public:
  // All the arguments must outlive it, and so must the sinks.
  Ingest(const records::RunDescription& run, binary::ModuleTable& modules, Notices& notices,
         std::vector<profile::SampleSink*> sinks, IngestOptions options = {});
  ~Ingest();

  void consume(records::Batch batch);
  records::StackDepth stack_depth() const;

  // Delivers the samples that still wait for a later record.
  void finish();

 private:
  class Dispatcher;
  std::unique_ptr<Dispatcher> dispatcher_;
};

}  // namespace hotline::ingest

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "perfdata/reader.h"
#include "session/pipeline.h"

namespace hotline::session {

struct InputOptions {
  std::string path;  // Empty for the default: standard input if that is a pipe, else perf.data.
  bool force = false;
  bool merge_core_types = true;
  bool derive_wall_clock = false;  // See records/wall_events.h.

  std::string chosen_path() const;
};

// A recording, opened and wired to a pipeline. If it comes on standard input, the terminal takes
// that place again, so ask is_interactive() only after opening it.
class Input {
 public:
  // Throws Error.
  Input(const InputOptions& options, const binary::SymbolOptions& symbols,
        const std::shared_ptr<Notices>& notices);
  // For one of several that share `modules`: see merge/merged_input.h.
  Input(std::shared_ptr<binary::ModuleTable> modules, const InputOptions& options,
        std::shared_ptr<Notices> notices);

  // The path, or "standard input".
  const std::string& name() const { return name_; }
  Notices& notices() const { return *notices_; }
  std::span<const perfdata::InputFile> files() const { return reader_.files(); }
  const perfdata::FileHeader& header() const { return reader_.header(); }
  const std::shared_ptr<const records::RunDescription>& description() const {
    return pipeline_.description();
  }
  const std::shared_ptr<binary::ModuleTable>& modules() const { return pipeline_.modules(); }

  // Throws Error unless all samples have this PERF_SAMPLE_ field. `what` follows "have no".
  void require_sample_field(u64 field, const char* what, const char* remedy) const;
  void require_times() const {
    require_sample_field(PERF_SAMPLE_TIME, "times", "record with hotline, or with perf's -T");
  }

  // Feeds every record to the sinks. After half a second, a terminal shows how far it is.
  void run(std::vector<profile::SampleSink*> sinks, ingest::IngestOptions options = {});
  // The same with no progress, for when the terminal is in other use.
  void run_quietly(std::vector<profile::SampleSink*> sinks, ingest::IngestOptions options = {});

  // All but a pipe may be run again, with the same modules. One run at a time.
  bool can_run_again() const { return reader_.can_rewind(); }

 private:
  std::string name_;
  std::shared_ptr<Notices> notices_;
  perfdata::Reader reader_;
  Pipeline pipeline_;
  bool has_run_ = false;
};

}  // namespace hotline::session

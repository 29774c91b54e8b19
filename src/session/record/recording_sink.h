#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "perfdata/output_file.h"
#include "profile/sample.h"
#include "session/pipeline.h"
#include "session/record/recording_options.h"

namespace hotline::session {

// Saves a live run as perf.data, in one file or in pieces that each stand alone, and its sampled
// binaries in the build-id cache.
class RecordingSink : public profile::SampleSink {
 public:
  // Creates the file, which takes its path once output() is told that the run has begun. Throws
  // Error, here and from any later call that cannot write. `symbols` says where the cache is.
  RecordingSink(const RecordingOptions& options, const Pipeline& pipeline,
                std::shared_ptr<Notices> notices, const binary::SymbolOptions& symbols = {});
  ~RecordingSink() override;

  void on_sample(const profile::Sample& sample) override;
  void on_record(const records::SideBand& record) override;
  void on_losses(const profile::Losses& losses) override;
  void on_batch_end() override;
  void mark_modules(binary::ModuleSet& in_use) override;

  // With rotation, the same object stands for each piece in turn.
  perfdata::OutputFile& output();

  // Call it once, after the last record. Returns a line for the user on what was written.
  std::string finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hotline::session

#pragma once

#include <deque>
#include <optional>
#include <string>

#include "session/record/dated_files.h"
#include "session/record/preamble.h"
#include "session/record/sampled_binaries.h"
#include "session/record/stored_form.h"

namespace hotline::session {

// Keeps the last stretch of a live run in memory, as a file would have it, and writes it on demand.
//
// The stretch is a queue of short chunks. When one falls out of the window its samples are dropped,
// and what it says of threads and mappings goes into the preamble of those that follow.
class FlightRecorder final : public profile::SampleSink {
 public:
  static constexpr u64 default_most_bytes = 48 << 20;

  // Throws Error if `options.path` could not be written.
  FlightRecorder(const RecordingOptions& options, const Pipeline& pipeline,
                 std::shared_ptr<Notices> notices, const binary::SymbolOptions& symbols);

  void on_sample(const profile::Sample& sample) override;
  void on_record(const records::SideBand& record) override;
  void on_batch_end() override;
  void mark_modules(binary::ModuleSet& in_use) override;

  // Has the window written soon, with a little of what follows. Triggers that come in quick
  // succession share a file.
  void trigger(std::string reason);

  // After the last record. Returns a line for the user on what was written. Throws Error.
  std::string finish();

 private:
  struct Chunk {
    u64 start = 0;
    ByteBuffer records;
    u64 samples = 0;
    binary::ModuleSet modules;
  };
  struct Trigger {
    std::string reason;
    u64 due = 0;
  };

  void add(Bytes records);
  void start_chunk(u64 now);
  void drop_oldest_chunk();
  std::string write_window(const std::string& path);
  std::string write_dated();
  void write_and_announce(const std::string& reason);

  RecordingOptions options_;
  std::shared_ptr<Notices> notices_;
  StoredForm form_;
  SampledBinaries binaries_;
  DatedFiles dated_files_;
  Preamble before_window_;
  Preamble present_;
  std::deque<Chunk> chunks_;
  u64 bytes_ = 0;
  std::optional<Trigger> trigger_;
  u64 next_triggered_file_ = 0;  // None is written before then.
};

}  // namespace hotline::session

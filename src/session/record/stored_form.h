#pragma once

#include "ingest/stored_chains.h"
#include "ingest/woven_records.h"
#include "session/pipeline.h"
#include "session/record/recording_options.h"

namespace hotline::session {

// A live run's events and samples, as a recording has them.
class StoredForm {
 public:
  StoredForm(const RecordingOptions& options, const Pipeline& pipeline);

  const records::RunDescription& run() const { return run_; }
  // For a file that holds the run from that time on.
  records::RunDescription run_from(u64 time) const;

  // Valid until the next call.
  Bytes records_for(const profile::Sample& sample);
  // The records that follow may be read without those before.
  void start_afresh() { woven_.start_afresh(); }

 private:
  bool keeps_stacks_;
  records::RunDescription run_;
  ingest::ChainWriter chains_;
  ingest::WovenWriter woven_;
};

}  // namespace hotline::session

#pragma once

#include <vector>

#include "commands/record/recording_sink.h"
#include "commands/top/front_end.h"
#include "commands/top/top_options.h"
#include "profile/profile.h"

namespace hotline::commands {

// `top -o`: the recording, and counts of the same samples that never fade.
class SavedRun {
 public:
  SavedRun(const TopOptions& options, const Pipeline& pipeline, const TopSetup& setup);

  std::vector<profile::SampleSink*> sinks() { return {&file_, &totals_}; }
  RecordingSink& file() { return file_; }

  // As `report --stdio -n` would.
  void print_totals();

 private:
  const TopSetup& setup_;
  RecordingSink file_;
  profile::Profile totals_;
};

}  // namespace hotline::commands

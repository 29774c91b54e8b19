#pragma once

#include <vector>

#include "commands/top/front_end.h"
#include "commands/top/top_options.h"
#include "profile/profile.h"
#include "session/record/recording_sink.h"

namespace hotline::commands {

// `top -o`: the recording, and counts of the same samples that never fade.
class SavedRun {
 public:
  SavedRun(const TopOptions& options, const session::Pipeline& pipeline, const TopSetup& setup);

  std::vector<profile::SampleSink*> sinks() { return {&file_, &totals_}; }
  session::RecordingSink& file() { return file_; }

  // As `report --stdio -n` would.
  void print_totals();

 private:
  const TopSetup& setup_;
  session::RecordingSink file_;
  profile::Profile totals_;
};

}  // namespace hotline::commands

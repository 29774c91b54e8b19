#pragma once

#include <chrono>

#include "base/notices.h"
#include "capture/live_source.h"
#include "perfdata/output_file.h"

namespace hotline::session {

// Starts a run, and keeps one that fails at once from displacing an earlier recording.
//
// A successful exec proves little: the loader may lack a library, or `env` an interpreter. So a run
// is on trial for its first second.
class RunStart {
 public:
  // Lets the command run. `file` may be null. Throws Error.
  RunStart(capture::LiveSource& source, perfdata::OutputFile* file) : source_(source), file_(file) {
    source.start();
    if (file != nullptr) file->begin(trial);
  }

  // Once the source has ended. If the command never got to its work, this abandons the file, and
  // says why in the notices.
  bool has_failed(Notices& notices) {
    const std::optional<std::string> why = source_.why_command_failed_to_start();
    if (!why || std::chrono::steady_clock::now() - start_ >= trial) return false;
    notices.add(Severity::warning, *why);
    if (file_ != nullptr) file_->abandon();
    return true;
  }

 private:
  static constexpr std::chrono::milliseconds trial{1000};

  capture::LiveSource& source_;
  perfdata::OutputFile* file_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace hotline::session

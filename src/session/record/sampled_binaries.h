#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "base/flat_map.h"
#include "base/parallel.h"
#include "session/pipeline.h"
#include "session/record/recording_options.h"

namespace hotline::session {

// The modules that a recording's samples have touched. They go into the build-id cache in the
// background as they turn up, so that they are there even if the recorder is killed.
class SampledBinaries {
 public:
  // `symbols` says where the cache is.
  SampledBinaries(const RecordingOptions& options, const Pipeline& pipeline,
                  const binary::SymbolOptions& symbols, std::shared_ptr<Notices> notices);
  SampledBinaries(const SampledBinaries&) = delete;
  SampledBinaries& operator=(const SampledBinaries&) = delete;
  // Waits until all have been copied.
  ~SampledBinaries();

  void add(binary::ModuleId module) {
    const auto index = static_cast<size_t>(module);
    if (index >= seen_.size() || !seen_[index]) add_new(module);
  }

  // Starts on those added since the last time, unless it is still busy.
  void copy_in_background();

  // For the header of a file that is complete, and then it starts afresh. The kernel's are in the
  // run's description already.
  std::vector<records::RecordedBuildId> end_file();

  void mark_modules(binary::ModuleSet& in_use) const;

 private:
  using Modules = std::vector<const binary::Module*>;

  void add_new(binary::ModuleId module);
  void copy(const Modules& modules);

  std::shared_ptr<binary::ModuleTable> modules_;
  std::optional<binary::SymbolOptions> cache_;  // Without it, nothing is copied.
  std::shared_ptr<Notices> notices_;
  std::vector<bool> seen_;
  std::vector<records::RecordedBuildId> build_ids_;
  Modules not_copied_;
  Modules being_copied_;
  // These wait for the end of the file. JIT maps go on growing. The kernel's symbols stay until the
  // next boot, and listing them would take a tenth of a second from the target.
  Modules jit_code_;
  Modules kernel_;
  bool has_seen_kernel_ = false;
  FlatSet<BuildId> jit_ids_;
  std::atomic<u64> copied_bytes_ = 0;
  AsyncTask copying_;
};

}  // namespace hotline::session

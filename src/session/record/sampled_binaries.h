#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/flat_map.h"
#include "base/parallel.h"
#include "binary/module_table.h"
#include "records/run_description.h"

namespace hotline::session {

// The modules that a recording's samples have touched. They go into the build-id cache in the
// background as they turn up, so that they are there even if the recorder is killed.
class SampledBinaries {
 public:
  // Without `cache`, nothing is copied.
  SampledBinaries(std::shared_ptr<binary::ModuleTable> modules,
                  std::optional<binary::SymbolOptions> cache, std::shared_ptr<Notices> notices)
      : modules_(std::move(modules)), cache_(std::move(cache)), notices_(std::move(notices)) {}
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

  // For the recording's header. The kernel's are in the run's description already.
  std::vector<records::RecordedBuildId> build_ids() const;

 private:
  void add_new(binary::ModuleId module);
  void copy(const std::vector<const binary::Module*>& modules) const;

  std::shared_ptr<binary::ModuleTable> modules_;
  std::optional<binary::SymbolOptions> cache_;
  std::shared_ptr<Notices> notices_;
  std::vector<bool> seen_;
  std::vector<const binary::Module*> sampled_;
  std::vector<const binary::Module*> not_copied_;
  // JIT maps go on growing. The kernel's symbols stay until the next boot, and listing them would
  // take a tenth of a second from the target.
  std::vector<const binary::Module*> copied_last_;
  FlatSet<BuildId> jit_ids_;
  AsyncTask copying_;
};

}  // namespace hotline::session

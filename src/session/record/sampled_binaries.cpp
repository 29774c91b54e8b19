#include "session/record/sampled_binaries.h"

#include <chrono>
#include <utility>

#include "binary/build_id_cache.h"

namespace hotline::session {

SampledBinaries::~SampledBinaries() {
  copying_.wait();
  copy(not_copied_);
  copy(copied_last_);
}

void SampledBinaries::add_new(binary::ModuleId module) {
  const auto index = static_cast<size_t>(module);
  if (index >= seen_.size()) seen_.resize(index + 1);
  seen_[index] = true;
  const binary::Module& sampled = (*modules_)[module];
  const bool is_jit = sampled.kind() == binary::ModuleKind::jit;
  // The pieces of one process's JIT code share an id, which means something only in the cache.
  if (is_jit && (!cache_ || !jit_ids_.insert(sampled.build_id()).second)) return;
  sampled_.push_back(&sampled);
  const bool can_wait = is_jit || sampled.kind() == binary::ModuleKind::kernel;
  if (cache_) (can_wait ? copied_last_ : not_copied_).push_back(&sampled);
}

void SampledBinaries::copy_in_background() {
  if (not_copied_.empty() || copying_.is_running()) return;
  copying_.start([this, modules = std::exchange(not_copied_, {})] { copy(modules); });
}

void SampledBinaries::copy(const std::vector<const binary::Module*>& modules) const {
  for (const binary::Module* module : modules) binary::keep_in_cache(*module, *cache_, *notices_);
}

std::vector<records::RecordedBuildId> SampledBinaries::build_ids() const {
  std::vector<records::RecordedBuildId> ids;
  for (const binary::Module* module : sampled_) {
    const bool in_kernel = module->kind() == binary::ModuleKind::kernel ||
                           module->kind() == binary::ModuleKind::kernel_module;
    if (!in_kernel && !module->build_id().empty()) {
      ids.push_back({module->path(), module->build_id()});
    }
  }
  return ids;
}

}  // namespace hotline::session

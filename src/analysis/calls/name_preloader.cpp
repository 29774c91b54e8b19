#include "analysis/calls/name_preloader.h"

#include <chrono>
#include <utility>

namespace hotline::analysis {

void NamePreloader::on_sample(const profile::Sample& sample) {
  const profile::Frame& leaf = sample.leaf();
  const auto module = static_cast<size_t>(leaf.module);
  if (module >= seen_.size()) seen_.resize(module + 1);
  if (seen_[module] != 0) return;
  seen_[module] = 1;
  // The kernel's names have their own thread, and others may depend on records still to come.
  const binary::ModuleKind kind = modules_[leaf.module].kind();
  if (kind == binary::ModuleKind::file) waiting_.push_back(leaf);
}

void NamePreloader::on_batch_end() {
  if (waiting_.empty() || loading_.is_running()) return;
  loading_.start([this, frames = std::exchange(waiting_, {})] {
    for (const profile::Frame& frame : frames) name_frame(modules_, frame, naming_);
  });
}

}  // namespace hotline::analysis

#include "session/record/sampled_binaries.h"

#include <utility>

#include <fmt/format.h>

#include "base/units.h"
#include "binary/build_id_cache.h"
#include "binary/cache_layout.h"

namespace hotline::session {

SampledBinaries::SampledBinaries(const RecordingOptions& options, const Pipeline& pipeline,
                                 const binary::SymbolOptions& symbols,
                                 std::shared_ptr<Notices> notices)
    : modules_(pipeline.modules()),
      cache_(options.skip_cache ? std::nullopt : std::optional(symbols)),
      notices_(std::move(notices)) {}

SampledBinaries::~SampledBinaries() {
  constexpr u64 growth_worth_noting = 100'000'000;
  end_file();
  copying_.wait();
  copy(not_copied_);
  if (copied_bytes_ < growth_worth_noting) return;
  notices_->add(Severity::note,
                fmt::format("copied {} of binaries to {}; `hotline cache` lists and prunes it",
                            byte_size_text(copied_bytes_), binary::cache_folder(*cache_)));
}

void SampledBinaries::add_new(binary::ModuleId module) {
  const auto index = static_cast<size_t>(module);
  if (index >= seen_.size()) seen_.resize(index + 1);
  seen_[index] = true;
  const binary::Module& sampled = (*modules_)[module];
  const bool is_jit = sampled.kind() == binary::ModuleKind::jit;
  // The pieces of one process's JIT code share an id, which means something only in the cache.
  if (is_jit && (!cache_ || !jit_ids_.insert(sampled.build_id()).second)) return;
  if (!sampled.is_in_kernel() && !sampled.build_id().empty())
    build_ids_.push_back({sampled.path(), sampled.build_id()});
  if (!cache_) return;
  if (sampled.kind() != binary::ModuleKind::kernel) {
    (is_jit ? jit_code_ : not_copied_).push_back(&sampled);
  } else if (!std::exchange(has_seen_kernel_, true)) {
    kernel_.push_back(&sampled);
  }
}

void SampledBinaries::copy_in_background() {
  if (copying_.is_running()) return;
  being_copied_ = std::exchange(not_copied_, {});
  if (!being_copied_.empty()) copying_.start([this] { copy(being_copied_); });
}

void SampledBinaries::copy(const Modules& modules) {
  for (const binary::Module* module : modules)
    copied_bytes_ += binary::keep_in_cache(*module, *cache_, *notices_);
}

// The files of JIT code are small, and may be gone by the time that a reader wants them.
std::vector<records::RecordedBuildId> SampledBinaries::end_file() {
  copy(std::exchange(jit_code_, {}));
  std::ranges::copy(std::exchange(kernel_, {}), std::back_inserter(not_copied_));
  seen_.clear();
  jit_ids_.clear();
  return std::exchange(build_ids_, {});
}

void SampledBinaries::mark_modules(binary::ModuleSet& in_use) const {
  for (const Modules* modules : {&not_copied_, &being_copied_, &jit_code_}) {
    for (const binary::Module* module : *modules) in_use.insert(module->id());
  }
}

}  // namespace hotline::session

#include "binary/user/held_files.h"

#include <algorithm>
#include <filesystem>

#include <sys/resource.h>

namespace hotline::binary {
namespace {

constexpr size_t most_unused_files = 128;

// Events may have taken nearly all. The rest are for reading files that are not held.
size_t descriptors_to_spare() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  std::error_code no_proc;
  const std::filesystem::directory_iterator open_now("/proc/self/fd", no_proc);
  const rlim_t in_use = std::distance(open_now, {});
  return (limit.rlim_cur - std::min(in_use, limit.rlim_cur)) / 4;
}

}  // namespace

HeldFiles::HeldFiles() : most_held_(descriptors_to_spare()) {}

void HeldFiles::hold(ModuleId module, i32 pid, SharedDescriptor file, SharedDescriptor root) {
  if (!held_.contains(module) && held_.size() >= most_held_) {
    if (unused_.empty()) return;
    release_beyond(unused_.size() - 1);
  }
  const auto [entry, is_new] = held_.try_emplace(module);
  Held& held = entry->second;
  if (file) held.file = std::move(file);
  if (!held.root) held.root = std::move(root);
  if (!mapped_by_[pid].insert(module).second) return;
  if (held.users++ == 0 && !is_new) unused_.remove(module);
}

void HeldFiles::end_process(i32 pid) {
  const auto mapped = mapped_by_.find(pid);
  if (mapped == mapped_by_.end()) return;
  for (const ModuleId module : mapped->second) {
    if (--held_.at(module).users == 0) unused_.push_back(module);
  }
  mapped_by_.erase(mapped);
  release_beyond(most_unused_files);
}

void HeldFiles::forget(const ModuleSet& retired) {
  const auto is_retired = [&](ModuleId module) { return retired.contains(module); };
  for (const ModuleId module : retired) held_.erase(module);
  for (auto& [pid, modules] : mapped_by_) std::erase_if(modules, is_retired);
  unused_.remove_if(is_retired);
}

void HeldFiles::release_beyond(size_t most_unused) {
  for (; unused_.size() > most_unused; unused_.pop_front()) held_.erase(unused_.front());
}

}  // namespace hotline::binary

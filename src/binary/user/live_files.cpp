#include "binary/user/live_files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>

namespace hotline::binary {
namespace {

constexpr size_t most_unused_files = 128;

// The rest are for events, and for reading files that are not held.
size_t descriptors_to_spare() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur / 4;
}

std::pair<u64, u64> mount_and_inode(const std::string& folder) {
  struct statx status{};
  if (statx(AT_FDCWD, folder.c_str(), 0, STATX_INO | STATX_MNT_ID, &status) != 0) return {};
  return {status.stx_mnt_id, status.stx_ino};
}

}  // namespace

LiveFiles::LiveFiles() : most_held_(descriptors_to_spare()), our_root_(mount_and_inode("/")) {}

LiveFile LiveFiles::open(const MappedFile& mapping) {
  const FileIdentity identity = FileIdentity::of(mapping);
  LiveFile live{.root = root_of(mapping.pid, newest_root_)};
  const Place own_place{live.root, identity.path};
  const auto try_route = [&](const Place& route) {
    Lookup<Descriptor> file = route.open();
    if (!file) {
      live.search.note(route.describe(), file.miss().reason);
      return false;
    }
    live.descriptor = std::make_shared<const Descriptor>(std::move(*file));
    live.file = live.search.try_input(std::make_unique<InputFile>(own_place, live.descriptor),
                                      identity.objection());
    return live.file != nullptr;
  };
  if (try_route(own_place) || identity.is_unverifiable()) return live;
  // Only these two reach a deleted file: the first for root alone, the second for programs alone.
  if (try_route({.path = fmt::format("/proc/{}/map_files/{:x}-{:x}", mapping.pid,
                                     mapping.start.value, mapping.start.value + mapping.size)})) {
    return live;
  }
  const FileSearch without_exe = live.search;
  if (!try_route({.path = fmt::format("/proc/{}/exe", mapping.pid)})) live.search = without_exe;
  return live;
}

Root LiveFiles::root_of(i32 pid, SharedDescriptor& folder) {
  const std::string path = fmt::format("/proc/{}/root", pid);
  const RootKey key = mount_and_inode(path);
  folder = nullptr;
  if (key == RootKey() || key == our_root_) return {};
  std::erase_if(roots_, [](const auto& entry) { return entry.second.folder.expired(); });
  Root& root = roots_[key];
  folder = root.folder.lock();
  if (!folder) {
    folder = open_folder(path);
    root = {path, folder};
  }
  return root;
}

void LiveFiles::hold(ModuleId module, i32 pid, SharedDescriptor descriptor, const Root& root) {
  if (!held_.contains(module)) {
    if (held_.size() >= most_held_ && !unused_.empty()) release_beyond(unused_.size() - 1);
    if (held_.size() >= most_held_) return;
  }
  const auto [entry, is_new] = held_.try_emplace(module);
  Held& held = entry->second;
  if (descriptor) held.file = std::move(descriptor);
  if (!held.root) held.root = root.folder.lock();
  newest_root_ = nullptr;
  if (!mapped_by_[pid].insert(module).second) return;
  if (held.users++ == 0 && !is_new) unused_.remove(module);
}

void LiveFiles::end_process(i32 pid) {
  const auto mapped = mapped_by_.find(pid);
  if (mapped == mapped_by_.end()) return;
  for (const ModuleId module : mapped->second) {
    if (--held_.at(module).users == 0) unused_.push_back(module);
  }
  mapped_by_.erase(mapped);
  release_beyond(most_unused_files);
}

void LiveFiles::release_beyond(size_t most_unused) {
  for (; unused_.size() > most_unused; unused_.pop_front()) held_.erase(unused_.front());
}

}  // namespace hotline::binary

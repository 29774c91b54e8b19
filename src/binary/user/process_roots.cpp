#include "binary/user/process_roots.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

namespace hotline::binary {

ProcessRoots::ProcessRoots() : ours_(key_of("/")) {}

HeldRoot ProcessRoots::of(i32 pid) {
  const std::string path = fmt::format("/proc/{}/root", pid);
  const Key key = key_of(path);
  if (key == Key() || key == ours_) return {};
  std::erase_if(others_, [](const auto& entry) { return entry.second.folder.expired(); });
  Root& root = others_[key];
  SharedDescriptor folder = root.folder.lock();
  if (!folder) {
    folder = open_folder(path);
    root = {path, folder};
  }
  return {root, folder};
}

ProcessRoots::Key ProcessRoots::key_of(const std::string& folder) {
  struct statx status{};
  if (statx(AT_FDCWD, folder.c_str(), 0, STATX_INO | STATX_MNT_ID, &status) != 0) return {};
  return {status.stx_mnt_id, status.stx_ino};
}

}  // namespace hotline::binary

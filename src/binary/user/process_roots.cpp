#include "binary/user/process_roots.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "base/string_tools.h"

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

// The roots of different containers often have one inode number. Only from Linux 5.8 on would statx
// give the mount.
ProcessRoots::Key ProcessRoots::key_of(const std::string& folder) {
  const Descriptor handle(open(folder.c_str(), O_PATH | O_CLOEXEC));
  struct stat status{};
  if (!handle || fstat(handle.get(), &status) != 0) return {};
  const Lookup<std::string> facts = read_file(fmt::format("/proc/self/fdinfo/{}", handle.get()));
  if (!facts) return {};
  return {parse_number<u64>(field_of(*facts, "mnt_id")).value_or(0), status.st_ino};
}

}  // namespace hotline::binary

#include "base/file.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/error.h"
#include "base/foreign_file.h"
#include "base/path_in_root.h"
#include "base/thread_id.h"

namespace hotline {
namespace {

// `handle` was opened with O_PATH, which reaches a file without opening it. Going on from the
// handle rather than from the path leaves no moment in which to swap the file for a device.
Lookup<Descriptor> open_if_regular(const Descriptor& handle) {
  struct stat status{};
  if (!handle || fstat(handle.get(), &status) != 0) return Miss{errno_text(errno)};
  if (S_ISDIR(status.st_mode)) return Miss{errno_text(EISDIR)};
  if (!S_ISREG(status.st_mode)) return Miss{"Not a regular file"};
  const std::string same_file = fmt::format("/proc/self/fd/{}", handle.get());
  Descriptor file(open(same_file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) return Miss{errno == ENOENT ? "/proc is not mounted; mount it" : errno_text(errno)};
  return file;
}

Lookup<Descriptor> open_if_stored(const Descriptor& handle) {
  constexpr auto kernel_interfaces = std::to_array<u32>(
      {PROC_SUPER_MAGIC, SYSFS_MAGIC, TRACEFS_MAGIC, DEBUGFS_MAGIC, SECURITYFS_MAGIC, BPF_FS_MAGIC,
       CGROUP_SUPER_MAGIC, CGROUP2_SUPER_MAGIC, EFIVARFS_MAGIC, PSTOREFS_MAGIC});
  struct statfs system{};
  if (handle && fstatfs(handle.get(), &system) == 0 &&
      std::ranges::count(kernel_interfaces, static_cast<u32>(system.f_type)) > 0) {
    return Miss{"An interface of the kernel, not a stored file"};
  }
  return open_if_regular(handle);
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Lookup<Descriptor> open_regular_file(const std::string& path) {
  return open_if_regular(Descriptor(open(path.c_str(), O_PATH | O_CLOEXEC)));
}

Lookup<Descriptor> open_foreign_file(const std::string& path) {
  return open_if_stored(Descriptor(open(path.c_str(), O_PATH | O_CLOEXEC)));
}

bool needs_root_to_read(const std::string& path) {
  return geteuid() != 0 && access(path.c_str(), R_OK) != 0 && errno == EACCES;
}

Lookup<Descriptor> open_regular_file_in(const Descriptor& root, const std::string& path) {
  return open_if_stored(reach_in_root(root, path));
}

Lookup<std::string> read_file(const std::string& path, size_t limit) {
  const Lookup<Descriptor> file = open_regular_file(path);
  if (!file) return file.miss();
  return read_file(*file, limit);
}

Lookup<std::string> read_file(const Descriptor& file, size_t limit) {
  const auto too_large = [&] { return Miss{fmt::format("Larger than {} bytes", limit)}; };
  struct stat status{};
  if (fstat(file.get(), &status) == 0 && std::cmp_greater(status.st_size, limit)) {
    return too_large();
  }
  std::string content;
  std::array<char, 65536> block;
  while (true) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        pread(file.get(), block.data(), block.size(), static_cast<off_t>(content.size())));
    if (count < 0) return Miss{errno_text(errno)};
    if (count == 0) return content;
    content.append(block.data(), count);
    if (content.size() > limit) return too_large();
  }
}

size_t read_at(const Descriptor& file, u64 offset, std::span<u8> buffer) {
  size_t filled = 0;
  while (filled < buffer.size()) {
    const ssize_t count = TEMP_FAILURE_RETRY(pread(
        file.get(), &buffer[filled], buffer.size() - filled, static_cast<off_t>(offset + filled)));
    if (count <= 0) break;
    filled += count;
  }
  return filled;
}

int write_all(int descriptor, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (count < 0) return errno;
    bytes = bytes.subspan(count);
  }
  return 0;
}

void replace_file(const std::string& path, std::string_view content) {
  // Not derived from the file's own name, which may be as long as a name can be.
  const std::string folder = path.substr(0, path.size() - base_name(path).size());
  const std::string draft = fmt::format("{}.hotline-{}.tmp", folder, this_thread_id());
  unlink(draft.c_str());
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  int failure = file ? write_all(file.get(), bytes_of(content)) : errno;
  if (failure == 0 && rename(draft.c_str(), path.c_str()) != 0) failure = errno;
  if (failure == 0) return;
  unlink(draft.c_str());
  throw Error(fmt::format("cannot write {}: {}", path, errno_text(failure)),
              "choose a folder that you can write to and that has room");
}

std::string temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

Lookup<Descriptor> open_unnamed_file() {
  std::string path = temporary_folder() + "/hotline-XXXXXX";
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (!file) return Miss{errno_text(errno)};
  unlink(path.c_str());
  return file;
}

rlimit raise_descriptor_limit() {
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  const rlimit highest{before.rlim_max, before.rlim_max};
  setrlimit(RLIMIT_NOFILE, &highest);
  return before;
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace hotline

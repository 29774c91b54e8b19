#include "base/path_in_root.h"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <vector>

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace hotline {
namespace {

constexpr int most_symlinks = 40;  // As in the kernel.

Descriptor open_with_openat2(int root, const char* path) {
  const open_how how{.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
  return Descriptor(static_cast<int>(syscall(__NR_openat2, root, path, &how, sizeof how)));
}

Descriptor failing_with(int cause) {
  errno = cause;
  return {};
}

// Empty if it cannot be read, as the target of no symlink is.
std::string target_of(const Descriptor& symlink) {
  std::string target(PATH_MAX, '\0');
  target.resize(std::max<ssize_t>(readlinkat(symlink.get(), "", target.data(), target.size()), 0));
  return target;
}

}  // namespace

bool kernel_has_openat2() {
  static const bool has_it =
      static_cast<bool>(open_with_openat2(AT_FDCWD, ".")) || (errno != ENOSYS && errno != EPERM);
  return has_it;
}

Descriptor reach_in_root(const Descriptor& root, const std::string& path) {
  if (!kernel_has_openat2()) return walk_in_root(root, path);
  Descriptor handle = open_with_openat2(root.get(), path.c_str());
  // The kernel gives up on ".." whenever anything on the machine is renamed or mounted meanwhile.
  if (!handle && errno == EAGAIN) return walk_in_root(root, path);
  return handle;
}

// The kernel is given one name at a time, and follows no symlink and no "..". Going up means going
// back to a handle that is still held, so not even a folder that is moved meanwhile leads outside.
Descriptor walk_in_root(const Descriptor& root, const std::string& path) {
  if (path.empty()) return failing_with(ENOENT);
  if (path.size() >= PATH_MAX) return failing_with(ENAMETOOLONG);
  std::vector<Descriptor> trail;
  const auto here = [&] { return trail.empty() ? root.get() : trail.back().get(); };
  std::string rest = path;
  for (int symlinks = 0; !rest.empty();) {
    const std::string name = rest.substr(0, rest.find('/'));
    rest.erase(0, std::max<size_t>(name.size(), 1));
    if (name == ".." && !trail.empty()) trail.pop_back();
    if (name.empty() || name == "." || name == "..") continue;

    Descriptor next(openat(here(), name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
    struct stat status{};
    if (!next || fstat(next.get(), &status) != 0) return {};
    if (!S_ISLNK(status.st_mode)) {
      if (!rest.empty() && !S_ISDIR(status.st_mode)) return failing_with(ENOTDIR);
      trail.push_back(std::move(next));
      continue;
    }
    if (++symlinks > most_symlinks) return failing_with(ELOOP);
    const std::string target = target_of(next);
    if (target.empty()) return failing_with(ENOENT);
    if (target.front() == '/') trail.clear();
    rest.insert(0, target);
  }
  return Descriptor(fcntl(here(), F_DUPFD_CLOEXEC, 0));
}

}  // namespace hotline

#include "support/requirements.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/parallel.h"
#include "base/string_tools.h"
#include "support/paths.h"
#include "support/subprocess.h"

namespace hotline::test {
namespace {

int paranoid_level() {
  const Lookup<std::string> level = read_file("/proc/sys/kernel/perf_event_paranoid");
  return level ? parse_number<int>(trim(*level)).value_or(3) : 3;
}

Lack clock_event(bool with_kernel) {
  perf_event_attr attr{.type = PERF_TYPE_SOFTWARE, .size = sizeof attr};
  attr.exclude_kernel = with_kernel ? 0 : 1;
  const Descriptor event(static_cast<int>(syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0)));
  if (event) return std::nullopt;
  const std::string reason = errno_text(errno);
  return "the kernel forbids profiling (" + reason + "; kernel.perf_event_paranoid is " +
         std::to_string(paranoid_level()) + ")";
}

Lack unless(bool present, std::string reason) { return present ? Lack() : std::move(reason); }

}  // namespace

Lack sampling() { return clock_event(false); }

Lack kernel_sampling() { return clock_event(true); }

Lack unprivileged_sampling() {
  if (Lack lack = sampling()) return lack;
  return unless(paranoid_level() <= 2, "kernel.perf_event_paranoid lets only root profile");
}

Lack root() { return unless(geteuid() == 0, "it needs root"); }

Lack namespaces() {
  return unless(run({"unshare", "--mount", "--pid", "--net", "--fork", "true"}).status == 0,
                "this user cannot make namespaces");
}

Lack two_cpus() { return unless(usable_cpus() >= 2, "it needs two CPUs"); }

Lack program(const std::string& name) {
  const char* path = std::getenv("PATH");
  for (const std::string_view folder : split(path != nullptr ? path : "", ':')) {
    if (std::filesystem::exists(std::filesystem::path(folder) / name)) return std::nullopt;
  }
  return name + " is not installed";
}

Lack file(const std::string& path) {
  return unless(std::filesystem::exists(path), path + " does not exist");
}

Lack shared_recordings() {
  return unless(std::filesystem::exists(shared_recording("SOURCES.tsv")),
                "the public recordings are not in shared/recordings beside the checkout");
}

Lack no_sanitizer() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return "it cannot run under a sanitizer";
#else
  return std::nullopt;
#endif
}

Lack no_thread_sanitizer() {
#ifdef __SANITIZE_THREAD__
  return "it cannot run under ThreadSanitizer";
#else
  return std::nullopt;
#endif
}

}  // namespace hotline::test

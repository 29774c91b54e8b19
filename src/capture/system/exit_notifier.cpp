#include "capture/system/exit_notifier.h"

#include <cerrno>
#include <memory>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/string_tools.h"
#include "base/unsignalled_thread.h"

namespace hotline::capture {
namespace {

Descriptor open_pidfd(i32 pid) {
  return Descriptor(static_cast<int>(syscall(__NR_pidfd_open, pid, 0)));
}

// A leader that has exited before the other threads is a zombie too.
bool shows_exit(const Descriptor& status_file) {
  const Lookup<std::string> status = read_file(status_file);
  return !status ||
         (field_of(*status, "State").starts_with('Z') && field_of(*status, "Threads") == "1");
}

// Before Linux 5.3 only a parent is told of an exit. Anyone else has to look.
struct ExitWatch {
  i32 pid;
  Lookup<Descriptor> status_file;
  Descriptor notifier;

  void run() const {
    siginfo_t ending{};
    if (TEMP_FAILURE_RETRY(waitid(P_PID, pid, &ending, WEXITED | WNOWAIT)) != 0) {
      while (status_file && !shows_exit(*status_file)) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
    }
    eventfd_write(notifier.get(), 1);
  }
};

// The thread is not joined, since a process that has become another user may never be ended.
Descriptor notifier_with_thread(i32 pid) {
  Descriptor notifier(eventfd(0, EFD_CLOEXEC));
  Descriptor copy(notifier ? fcntl(notifier.get(), F_DUPFD_CLOEXEC, 0) : -1);
  if (!copy) return {};
  const auto watch = std::make_shared<ExitWatch>(
      ExitWatch{pid, open_regular_file(fmt::format("/proc/{}/status", pid)), std::move(copy)});
  try {
    thread_without_signals<std::thread>([watch] { watch->run(); }).detach();
  } catch (const std::system_error& failure) {
    errno = failure.code().value();
    return {};
  }
  return notifier;
}

}  // namespace

bool kernel_has_pidfd_open() {
  static const bool has_it =
      static_cast<bool>(open_pidfd(getpid())) || (errno != ENOSYS && errno != EPERM);
  return has_it;
}

Descriptor exit_notifier_of(i32 pid) {
  return kernel_has_pidfd_open() ? open_pidfd(pid) : notifier_with_thread(pid);
}

}  // namespace hotline::capture

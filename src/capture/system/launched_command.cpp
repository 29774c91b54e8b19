#include "capture/system/launched_command.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/string_tools.h"
#include "capture/system/system_files.h"

namespace hotline::capture {
namespace {

Error cannot_run(const std::string& program, int failure) {
  return Error(fmt::format("cannot run {}: {}", program, errno_text(failure)),
               failure == ENOENT ? "check its name, or give its path" : "");
}

// Zero, or the errno value that exec would give.
int why_not_runnable(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || access(path.c_str(), X_OK) != 0) return errno;
  return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

// A mistyped name is found out here, before an old recording has been moved out of the way.
void check_runnable(const std::string& program) {
  int failure = ENOENT;
  if (program.find('/') != std::string::npos) {
    failure = why_not_runnable(program);
  } else {
    const char* folders = getenv("PATH");
    // exec has its own ideas about no PATH, and takes an empty entry for the working directory.
    if (folders == nullptr || fmt::format(":{}:", folders).find("::") != std::string::npos) return;
    for (const std::string_view folder : split(folders, ':')) {
      if (why_not_runnable(fmt::format("{}/{}", folder, program)) == 0) return;
    }
  }
  if (failure != 0) throw cannot_run(program, failure);
}

void redirect_streams(const CommandStreams& streams) {
  const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
  int stream = 0;
  for (const int source : {streams.input, streams.output, streams.error}) {
    dup2(source == CommandStreams::nowhere ? nowhere : source, stream++);
  }
}

// The command is ended with SIGTERM, so that must not stay ignored or blocked across the exec.
void restore_signals() {
  signal(SIGTERM, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

// Runs between fork and exec, so it must not allocate.
[[noreturn]] void become_command(char* const* arguments, const CommandStreams& streams,
                                 const rlimit& descriptor_limit, int gate) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (streams.input != STDIN_FILENO) setsid();
  redirect_streams(streams);
  restore_signals();
  setrlimit(RLIMIT_NOFILE, &descriptor_limit);
  char go = 0;
  if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) == 1) {
    execvp(arguments[0], arguments);
    const int failure = errno;
    send(gate, &failure, sizeof failure, MSG_NOSIGNAL);
  }
  _exit(127);
}

}  // namespace

LaunchedCommand::LaunchedCommand(std::vector<std::string> command, const CommandStreams& streams,
                                 const rlimit& descriptor_limit)
    : program_(command.front()), shares_terminal_(streams.input == STDIN_FILENO) {
  check_runnable(program_);
  std::vector<char*> arguments(command.size() + 1);
  for (size_t index = 0; index < command.size(); ++index) arguments[index] = command[index].data();

  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw cannot_run(program_, errno);
  }
  gate_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  signal(SIGCHLD, SIG_DFL);  // Were it ignored, the kernel would throw the exit status away.
  pid_ = fork();
  if (pid_ < 0) throw cannot_run(program_, errno);
  if (pid_ == 0) {
    close(gate_.get());
    become_command(arguments.data(), streams, descriptor_limit, far_end.get());
  }
  exit_notifier_ = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)));
  if (!exit_notifier_) throw cannot_run(program_, errno);
}

void LaunchedCommand::release() {
  if (!gate_) return;
  const Descriptor gate = std::move(gate_);
  send(gate.get(), "!", 1, MSG_NOSIGNAL);
  int failure = 0;
  if (TEMP_FAILURE_RETRY(read(gate.get(), &failure, sizeof failure)) > 0) {
    throw cannot_run(program_, failure);
  }
}

std::optional<int> LaunchedCommand::end() {
  using std::chrono::milliseconds;
  if (reaped_) return status_;
  gate_ = {};
  // On a shared terminal it has had the user's Ctrl-C as well, and may be acting on that.
  const bool by_itself = exits_within(milliseconds(shares_terminal_ ? 200 : 0));
  if (!by_itself) {
    send_signal(SIGTERM);
    send_signal(SIGCONT);
    if (!exits_within(milliseconds(2000))) send_signal(SIGKILL);
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0));
  reaped_ = true;
  if (by_itself) status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return status_;
}

bool LaunchedCommand::exits_within(std::chrono::milliseconds time) const {
  pollfd exit{.fd = exit_notifier_.get(), .events = POLLIN};
  // Unlike poll, the system call leaves the time that remains, so signals do not prolong the wait.
  timespec left{time.count() / 1000, time.count() % 1000 * 1'000'000};
  return TEMP_FAILURE_RETRY(syscall(SYS_ppoll, &exit, 1, &left, nullptr, 0)) > 0;
}

// Its children go with it. In a session of its own it leads a process group; otherwise the group
// is hotline's too, and they must be looked up.
void LaunchedCommand::send_signal(int number) const {
  if (!shares_terminal_ && kill(-pid_, number) == 0) return;
  for (const i32 pid : process_tree(pid_)) kill(pid, number);
}

}  // namespace hotline::capture

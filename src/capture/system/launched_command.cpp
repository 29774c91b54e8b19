#include "capture/system/launched_command.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "capture/system/exit_notifier.h"
#include "capture/system/system_files.h"

namespace hotline::capture {
namespace {

using std::chrono::milliseconds;

bool exits_within(const Descriptor& exit_notifier, milliseconds time) {
  pollfd exit{.fd = exit_notifier.get(), .events = POLLIN};
  // Unlike poll, the system call leaves the time that remains, so signals do not prolong the wait.
  timespec left{time.count() / 1000, time.count() % 1000 * 1'000'000};
  return TEMP_FAILURE_RETRY(syscall(SYS_ppoll, &exit, 1, &left, nullptr, 0)) > 0;
}

// A process that is on its way out.
struct Leaver {
  i32 pid;
  Descriptor exit_notifier;
};

// False if the user runs out of patience first.
bool wait_for_all(const std::vector<Leaver>& leavers, const ShutdownWait& wait) {
  const auto start = std::chrono::steady_clock::now();
  bool announced = false;
  for (const Leaver& leaver : leavers) {
    while (!exits_within(leaver.exit_notifier, milliseconds(50))) {
      if (wait.should_kill()) return false;
      if (announced || std::chrono::steady_clock::now() - start < milliseconds(200)) continue;
      wait.announce(fmt::format("{} (pid {})", thread_name(leaver.pid, leaver.pid), leaver.pid));
      announced = true;
    }
  }
  return true;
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

// It ends with a null, and points into `variables`.
std::vector<char*> environment_with(std::vector<std::string>& variables) {
  std::vector<char*> environment;
  for (char** own = environ; own != nullptr && *own != nullptr; ++own) {
    const auto replaces_it = [own](std::string_view variable) {
      return std::string_view(*own).starts_with(variable.substr(0, variable.find('=') + 1));
    };
    if (std::ranges::none_of(variables, replaces_it)) environment.push_back(*own);
  }
  for (std::string& variable : variables) environment.push_back(variable.data());
  environment.push_back(nullptr);
  return environment;
}

// Runs between fork and exec, so it must not allocate.
[[noreturn]] void become_command(const char* path, bool is_bare_script, char* const* arguments,
                                 char* const* environment, const CommandStreams& streams,
                                 const rlimit& descriptor_limit, int gate) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (streams.input != STDIN_FILENO) setsid();
  redirect_streams(streams);
  restore_signals();
  setrlimit(RLIMIT_NOFILE, &descriptor_limit);
  char go = 0;
  if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) == 1) {
    // execvpe hands whatever the kernel refuses to the shell, even a program for another machine.
    (is_bare_script ? execvpe : execve)(path, arguments, environment);
    const int failure = errno;
    send(gate, &failure, sizeof failure, MSG_NOSIGNAL);
  }
  _exit(127);
}

}  // namespace

LaunchedCommand::LaunchedCommand(std::vector<std::string> command,
                                 std::vector<std::string> variables, const CommandStreams& streams,
                                 const rlimit& descriptor_limit)
    : program_(command.front()),
      shares_terminal_(streams.input == STDIN_FILENO),
      starts_deaf_to_interrupts_(status_lists_signal(getpid(), "SigIgn", SIGINT)) {
  std::vector<char*> arguments(command.size() + 1);
  for (size_t index = 0; index < command.size(); ++index) arguments[index] = command[index].data();
  const std::vector<char*> environment = environment_with(variables);
  const bool is_bare_script = program_.is_bare_script();
  const auto cannot_launch = [&] {
    return Error(fmt::format("cannot run {}: {}", program_.name(), errno_text(errno)));
  };

  signal(SIGCHLD, SIG_DFL);  // Were it ignored, the kernel would throw the exit status away.
  // It comes before the gate, which it would otherwise hold open.
  if (shares_terminal_) witness_.emplace();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw cannot_launch();
  gate_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  pid_ = fork();
  if (pid_ < 0) throw cannot_launch();
  if (pid_ == 0) {
    close(gate_.get());
    become_command(program_.path().c_str(), is_bare_script, arguments.data(), environment.data(),
                   streams, descriptor_limit, far_end.get());
  }
  exit_notifier_ = exit_notifier_of(pid_);
  if (!exit_notifier_) {
    throw Error("hotline cannot watch for the command's exit: " + errno_text(errno),
                "raise `ulimit -n` or `ulimit -u`");
  }
}

void LaunchedCommand::release() {
  if (!gate_) return;
  const Descriptor gate = std::move(gate_);
  int failure = 0;
  const ssize_t answer = send(gate.get(), "!", 1, MSG_NOSIGNAL) == 1
                             ? TEMP_FAILURE_RETRY(read(gate.get(), &failure, sizeof failure))
                             : -1;
  if (answer < 0) throw Error(program_.name() + " was ended by a signal before it could start");
  if (answer > 0) throw program_.why_exec_failed(failure);
}

std::optional<int> LaunchedCommand::status() {
  if (!reaped_ && exits_within(exit_notifier_, milliseconds(0))) status_ = reap();
  return status_;
}

void LaunchedCommand::end(const ShutdownWait& wait) {
  gate_ = {};
  // `timeout` signals hotline first and its group next, so the witness may be a moment behind.
  if (!reaped_ && shares_terminal_) exits_within(exit_notifier_, milliseconds(200));
  if (status() || reaped_) return;

  // A wrapper such as `sh -c` goes at once, so hotline waits for all whom it signals.
  const bool was_told = has_been_told_to_end();
  std::vector<Leaver> leavers;
  for (const i32 pid : was_told ? std::vector{pid_} : family()) {
    Descriptor notifier = exit_notifier_of(pid);
    if (notifier && (pid == pid_ || kill(pid, 0) == 0))
      leavers.push_back({pid, std::move(notifier)});
  }
  if (!was_told) {
    send_signal(SIGTERM);
    send_signal(SIGCONT);
  } else if (status_letter(pid_) == 'T') {
    send_signal(SIGCONT);
  }
  if (wait_for_all(leavers, wait)) {
    const int status = reap();
    if (was_told) status_ = status;
    return;
  }
  // Descendants that have left the group go too.
  for (const Leaver& leaver : leavers) {
    if (exits_within(leaver.exit_notifier, milliseconds(0))) continue;
    for (const i32 pid : process_tree(leaver.pid)) kill(pid, SIGKILL);
  }
  // One that has become another user, as sudo does, may be beyond reach.
  if (kill(pid_, SIGKILL) == 0) reap();
  reaped_ = true;
}

// A hang-up does not count, since servers take it as an order to reload.
bool LaunchedCommand::has_been_told_to_end() const {
  if (!witness_ || getpgid(pid_) != getpgrp()) return false;
  // A script's background job starts with SIGINT ignored, and most programs leave it so.
  const bool is_deaf = starts_deaf_to_interrupts_ && status_lists_signal(pid_, "SigIgn", SIGINT);
  return witness_->has_seen(SIGTERM) || (witness_->has_seen(SIGINT) && !is_deaf);
}

// In a session of its own it leads a process group. Otherwise the group is hotline's too.
std::vector<i32> LaunchedCommand::family() const {
  if (shares_terminal_) return process_tree(pid_);
  std::vector<i32> group{pid_};
  for (const i32 pid : all_processes()) {
    if (pid != pid_ && getpgid(pid) == pid_) group.push_back(pid);
  }
  return group;
}

void LaunchedCommand::send_signal(int number) const {
  if (!shares_terminal_ && kill(-pid_, number) == 0) return;
  for (const i32 pid : family()) kill(pid, number);
}

int LaunchedCommand::reap() {
  int status = 0;
  TEMP_FAILURE_RETRY(wait4(pid_, &status, 0, &usage_));
  reaped_ = true;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace hotline::capture

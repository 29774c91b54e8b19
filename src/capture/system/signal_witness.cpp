#include "capture/system/signal_witness.h"

#include <cerrno>
#include <csignal>
#include <cstring>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "capture/system/system_files.h"

namespace hotline::capture {
namespace {

// It sheds hotline's name and arguments, or `pkill hotline` would pass for a signal to the group.
[[noreturn]] void become_witness(pid_t parent, size_t arguments_size) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "signal-witness");
  std::memset(program_invocation_name, 0, arguments_size);
  while (getppid() == parent) pause();
  _exit(0);
}

}  // namespace

SignalWitness::SignalWitness() {
  const Lookup<std::string> arguments = read_file("/proc/self/cmdline");
  const bool is_found = arguments && arguments->starts_with(program_invocation_name);
  const pid_t parent = getpid();
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_ = fork();
  if (pid_ == 0) become_witness(parent, is_found ? arguments->size() : 0);
  const int failure = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (pid_ < 0) throw Error("cannot start a process: " + errno_text(failure), "raise `ulimit -u`");
}

SignalWitness::~SignalWitness() {
  kill(pid_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

bool SignalWitness::has_seen(int signal) const {
  return status_lists_signal(pid_, "ShdPnd", signal);
}

}  // namespace hotline::capture

#include "support/subprocess.h"

#include <csignal>
#include <cstdlib>
#include <ostream>
#include <stdexcept>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/requirements.h"

hotline::test::Arguments hotline::operator+(test::Arguments first, const test::Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

namespace hotline::test {
namespace {

constexpr int sanitizer_slowdown = 2;

// The checkout may be in a folder that other users cannot enter.
std::string copy_for_any_user(const std::string& argument, const TempDir& home) {
  if (!argument.starts_with(build_path("")) || !std::filesystem::is_regular_file(argument)) {
    return argument;
  }
  const std::filesystem::path copy = home / "bin" / std::filesystem::path(argument).filename();
  std::filesystem::create_directories(copy.parent_path());
  std::filesystem::copy_file(argument, copy, std::filesystem::copy_options::skip_existing);
  return copy;
}

// See scripts/test for the oracles.
std::string search_path() {
  const std::string oracles = build_path("oracles");
  return (std::filesystem::exists(oracles) ? oracles + ":" : "") + "/usr/sbin:/usr/bin:/sbin:/bin";
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << fmt::format("status {}\nstdout:\n{:.4000}\nstderr:\n{:.4000}", outcome.status,
                               outcome.out, outcome.err);
}

Arguments confined(const Arguments& command, const RunOptions& options, const TempDir& home) {
  const std::string folder = options.folder.empty() ? home.path() : options.folder;
  Arguments line = Arguments{"env",
                             "-i",
                             "-C",
                             folder,
                             "PATH=" + search_path(),
                             "LANG=C.UTF-8",
                             "HOME=" + home.path()} +
                   options.environment;
  if (!options.unprivileged || geteuid() != 0) return line + command;
  line = line + Arguments{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"};
  for (const std::string& argument : command) line.push_back(copy_for_any_user(argument, home));
  return line;
}

Subprocess::Subprocess(const Arguments& command, const RunOptions& options)
    : timeout_(options.timeout * (no_sanitizer() ? sanitizer_slowdown : 1)) {
  Arguments line = confined(command, options, home_);
  std::vector<char*> words;
  for (std::string& word : line) words.push_back(word.data());
  words.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  const std::string input = options.input.empty() ? "/dev/null" : options.input;
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
  const std::string out = scratch_.write("out", "");
  const std::string err = scratch_.write("err", "");
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, out.c_str(), O_WRONLY | O_APPEND, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, err.c_str(), O_WRONLY | O_APPEND, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  // A session of its own has no terminal, and a background job's ignored signals must not leak in.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

  running_ = posix_spawnp(&pid_, words[0], &files, &attributes, words.data(), environ) == 0;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (!running_) throw std::runtime_error("cannot start " + command.front());
}

Subprocess::~Subprocess() {
  if (!running_) return;
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Subprocess::signal(int number) const { kill(pid_, number); }

Outcome Subprocess::wait() {
  // Until it is reaped, its pid cannot come to mean another process group.
  siginfo_t end{};
  const auto has_ended = [&] {
    return waitid(P_PID, pid_, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid == pid_;
  };
  if (!eventually(has_ended, timeout_)) {
    throw std::runtime_error(fmt::format("timed out, having written:\n{:.2000}\n{}", out(), err()));
  }
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
  running_ = false;
  return {end.si_status + (end.si_code == CLD_EXITED ? 0 : 128), out(), err()};
}

Outcome run(const Arguments& command, const RunOptions& options) {
  return Subprocess(command, options).wait();
}

Outcome run_hotline(const Arguments& arguments, const RunOptions& options) {
  return run(Arguments{hotline_program()} + arguments, options);
}

std::string output_of(const Arguments& command, const RunOptions& options) {
  Outcome outcome = run(command, options);
  if (outcome.status != 0) {
    throw std::runtime_error(fmt::format("`{}` ended with status {}:\n{:.4000}",
                                         fmt::join(command, " "), outcome.status, outcome.err));
  }
  return std::move(outcome.out);
}

bool eventually(const std::function<bool()>& condition, std::chrono::seconds timeout) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  for (auto pause = 1ms; !condition(); pause = std::min(pause + 2ms, 50ms)) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(pause);
  }
  return true;
}

}  // namespace hotline::test

#include "commands/annotation/user_script.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

namespace hotline::commands {
namespace {

constexpr size_t most_script_output = size_t{16} << 20;

// Empty without a home.
std::filesystem::path config_folder() {
  const char* config = std::getenv("XDG_CONFIG_HOME");
  if (config != nullptr && *config == '/') return std::filesystem::path(config) / "hotline";
  const char* home = std::getenv("HOME");
  return home != nullptr && *home == '/' ? std::filesystem::path(home) / ".config/hotline" : "";
}

bool is_trusted_executable(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return false;
  const bool ours = status.st_uid == geteuid() || status.st_uid == 0;
  return ours && (status.st_mode & S_IWOTH) == 0 && access(path.c_str(), X_OK) == 0;
}

// In a session of its own, so that it cannot reach the terminal and is killed with its children.
pid_t spawn_script(std::string path, const Descriptor& input, const Descriptor& output) {
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, input.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&streams, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, output.get(), STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

  pid_t pid = 0;
  const std::array<char*, 2> arguments{path.data(), nullptr};
  const int error =
      posix_spawn(&pid, path.c_str(), &streams, &attributes, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) {
    throw Error(fmt::format("cannot run {}: {}", path, errno_text(error)),
                "a script must start with a #! line that names its interpreter");
  }
  return pid;
}

std::string read_script_output(const Descriptor& pipe) {
  std::string output;
  std::array<char, 1 << 16> buffer{};
  while (output.size() <= most_script_output) {
    const ssize_t size = read(pipe.get(), buffer.data(), buffer.size());
    if (size == 0 || (size < 0 && errno != EINTR)) break;
    if (size > 0) output.append(buffer.data(), size);
  }
  return output;
}

siginfo_t wait_for_script(pid_t pid, int flags) {
  siginfo_t ending{};
  while (waitid(P_PID, pid, &ending, WEXITED | flags) != 0 && errno == EINTR) {
  }
  return ending;
}

}  // namespace

std::vector<std::filesystem::path> user_scripts() {
  std::vector<std::filesystem::path> scripts;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(config_folder(), no_folder)) {
    if (is_trusted_executable(entry.path())) scripts.push_back(entry.path());
  }
  std::ranges::sort(scripts);
  return scripts;
}

std::string run_user_script(const std::filesystem::path& script, const Descriptor& input,
                            const std::stop_token& stop) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot make a pipe: " + errno_text(errno));
  const Descriptor from_script(ends[0]);
  lseek(input.get(), 0, SEEK_SET);
  const pid_t pid = spawn_script(script, input, Descriptor(ends[1]));

  std::string output;
  {
    // The script is reaped only after this is gone, so its pid cannot have come to mean another.
    const std::stop_callback end_on_stop(stop, [pid] { kill(-pid, SIGKILL); });
    output = read_script_output(from_script);
    if (output.size() > most_script_output) kill(-pid, SIGKILL);
    wait_for_script(pid, WNOWAIT);
  }
  const siginfo_t ending = wait_for_script(pid, 0);
  if (output.size() > most_script_output) {
    return output + fmt::format("\n[stopped after {} MiB of output]", most_script_output >> 20);
  }
  if (ending.si_code != CLD_EXITED) {
    return output + fmt::format("\n[ended by signal {}]", ending.si_status);
  }
  if (ending.si_status != 0) return output + fmt::format("\n[exit status {}]", ending.si_status);
  return output.empty() ? "[no output]" : output;
}

}  // namespace hotline::commands

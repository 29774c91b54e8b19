#include "faults/emulator.h"

#include <array>
#include <csignal>
#include <cstdlib>

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace hotline::test::faults {

Emulator::Emulator(const Arguments& command, RunOptions options)
    : near_end_(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) {
  if (unlockpt(near_end_.get()) != 0) throw std::runtime_error("there is no pseudo-terminal");
  const std::string device = ptsname(near_end_.get());
  far_end_ = Descriptor(open(device.c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC));
  resize(120, 30);
  drainer_ = std::jthread([this](const std::stop_token& stop) { drain(stop); });
  options.environment = Arguments{"TERM=xterm-256color"} + options.environment;
  // The first terminal that the leader of a session opens becomes its controlling one.
  process_.emplace(Arguments{"sh", "-c", R"(exec "$@" <>"$0" >&0 2>&0)", device} + command,
                   options);
}

void Emulator::drain(const std::stop_token& stop) {
  std::array<char, 1 << 16> block{};
  while (!stop.stop_requested()) {
    pollfd readable{.fd = near_end_.get(), .events = POLLIN};
    if (poll(&readable, 1, 20) <= 0) continue;
    const ssize_t count = read(near_end_.get(), block.data(), block.size());
    const std::lock_guard lock(mutex_);
    if (count > 0) output_.append(block.data(), count);
  }
}

bool Emulator::is_running() const {
  siginfo_t end{};
  return waitid(P_PID, process_->pid(), &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid == 0;
}

void Emulator::send(std::string_view bytes) const {
  EXPECT_EQ(write_all(near_end_.get(), bytes_of(bytes)), 0);
  const auto is_read = [&] {
    pollfd waiting{.fd = far_end_.get(), .events = POLLIN};
    return poll(&waiting, 1, 0) == 0 || !is_running();
  };
  if (!eventually(is_read)) throw std::runtime_error("the command has stopped reading keys");
}

void Emulator::resize(int columns, int rows) const {
  const winsize size{static_cast<u16>(rows), static_cast<u16>(columns)};
  ioctl(near_end_.get(), TIOCSWINSZ, &size);
}

void Emulator::hang_up() {
  drainer_ = {};
  near_end_ = {};
}

std::string Emulator::output() const {
  const std::lock_guard lock(mutex_);
  return output_;
}

testing::AssertionResult Emulator::writes(const std::string& text) const {
  const auto is_written = [&] {
    if (output().find(text) != std::string::npos) return true;
    if (is_running()) process_->signal(SIGWINCH);
    return false;
  };
  if (eventually(is_written)) return testing::AssertionSuccess();
  const std::string all = output();
  return testing::AssertionFailure()
         << "'" << text << "' is not in what ends with "
         << testing::PrintToString(all.substr(all.size() - std::min<size_t>(all.size(), 3000)));
}

}  // namespace hotline::test::faults

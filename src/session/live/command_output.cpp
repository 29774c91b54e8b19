#include "session/live/command_output.h"

#include <array>
#include <cerrno>
#include <tuple>

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/error.h"
#include "session/messages.h"

namespace hotline::session {
namespace {

// Also the size of a pipe, so that one read takes all that is in it.
constexpr size_t kept_bytes = 65536;

}  // namespace

CommandOutput::CommandOutput() : stop_(eventfd(0, EFD_CLOEXEC)) {
  std::array<int, 2> ends{};
  if (!stop_ || pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw Error("cannot open a pipe: " + errno_text(errno), "raise the limit with ulimit -n");
  }
  pipe_output_ = Descriptor(ends[0]);
  pipe_input_ = Descriptor(ends[1]);
  collector_ = std::thread([this] { collect(); });
}

CommandOutput::~CommandOutput() { stop_collecting(); }

capture::CommandStreams CommandOutput::streams() const {
  const auto unless_terminal = [](int stream, int otherwise) {
    return isatty(stream) != 0 ? otherwise : stream;
  };
  return {.input = unless_terminal(STDIN_FILENO, capture::CommandStreams::nowhere),
          .output = unless_terminal(STDOUT_FILENO, pipe_input_.get()),
          .error = unless_terminal(STDERR_FILENO, pipe_input_.get())};
}

// It does not wait for the end of the pipe, which a daemon that the command left may hold open.
void CommandOutput::collect() {
  std::array<pollfd, 2> waits{{{pipe_output_.get(), POLLIN}, {stop_.get(), POLLIN}}};
  std::string block(kept_bytes, '\0');
  while (waits[1].revents == 0) {
    if (poll(waits.data(), waits.size(), -1) <= 0 || waits[0].revents == 0) continue;
    const ssize_t count = read(pipe_output_.get(), block.data(), block.size());
    if (count > 0) tail_.append(block, 0, count);
    if (tail_.size() > 2 * kept_bytes) {
      tail_.erase(0, tail_.size() - kept_bytes);
      dropped_ = true;
    }
  }
}

void CommandOutput::stop_collecting() {
  if (!collector_.joinable()) return;
  eventfd_write(stop_.get(), 1);
  collector_.join();
}

void CommandOutput::replay() {
  stop_collecting();
  if (dropped_) tail_.erase(0, tail_.find('\n') + 1);
  const int terminal = isatty(STDOUT_FILENO) != 0 ? STDOUT_FILENO : STDERR_FILENO;
  std::ignore = write_all(terminal, bytes_of(tail_));
  if (dropped_) {
    tell(
        "that is only the end of the command's output; to keep it all, run sh -c 'COMMAND > FILE'");
  }
}

}  // namespace hotline::session

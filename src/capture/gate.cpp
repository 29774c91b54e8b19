#include "capture/gate.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <tuple>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/monotonic_time.h"
#include "base/string_tools.h"

namespace hotline::capture {
namespace {

constexpr size_t most_openings_remembered = 100'000;
constexpr size_t longest_control_command = 256;
// Programs that were written for perf read five bytes, and compare them as a C string.
constexpr std::string_view acknowledgement{"ack\n\0", 5};

// Holding both ends means that opening does not block, and that writers may come and go.
Descriptor open_control_fifo(const std::string& path) {
  struct stat status{};
  const bool exists = stat(path.c_str(), &status) == 0;
  Descriptor fifo(exists && S_ISFIFO(status.st_mode)
                      ? open(path.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK)
                      : -1);
  if (fifo) return fifo;
  const std::string why =
      exists && !S_ISFIFO(status.st_mode) ? "it is not a FIFO" : errno_text(errno);
  throw Error(fmt::format("cannot use {} for --control: {}", path, why), "make one with mkfifo");
}

Descriptor copy_control_descriptor(std::string_view number, int wrong_access) {
  Descriptor copy(
      fcntl(parse_number<int>(number).value_or(-1), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  if (copy && (fcntl(copy.get(), F_GETFL) & O_ACCMODE) != wrong_access) return copy;
  throw Error(fmt::format("descriptor {} of --control is not open for {}", number,
                          wrong_access == O_WRONLY ? "reading" : "writing"),
              "open it first, as with `exec 10<>FIFO`, or use fifo:PATH");
}

bool is_ready_for(const Descriptor& file, short events) {
  pollfd polled{.fd = file.get(), .events = events};
  return poll(&polled, 1, 0) > 0;
}

}  // namespace

Gate::Gate(const Gating& gating, Notices& notices)
    : notices_(notices),
      changes_(gating.changes.begin(), gating.changes.end()),
      is_open_(!gating.starts_closed) {
  if (is_open_) openings_.emplace_back();
  if (!gating.control.empty()) open_channel(gating.control);
}

void Gate::open_channel(std::string_view control) {
  const bool is_fifo = control.starts_with("fifo:");
  const std::vector<std::string_view> ends = split(control.substr(control.find(':') + 1), ',');
  if ((!is_fifo && !control.starts_with("fd:")) || ends.empty() || ends.size() > 2) {
    throw UsageError(fmt::format("'{}' is no channel for --control", control),
                     "write fifo:COMMANDS[,ACKS] or fd:COMMANDS[,ACKS]");
  }
  const auto open_end = [&](std::string_view end, int wrong_access) {
    return is_fifo ? open_control_fifo(std::string(end))
                   : copy_control_descriptor(end, wrong_access);
  };
  commands_ = open_end(ends.front(), O_WRONLY);
  if (ends.size() == 2) acknowledgements_ = open_end(ends.back(), O_RDONLY);
}

void Gate::start() {
  if (start_ == 0) start_ = monotonic_time();
}

std::chrono::milliseconds Gate::time_to_next_change() const {
  if (changes_.empty()) return std::chrono::hours(1);
  if (start_ == 0) return std::chrono::milliseconds(1);
  const u64 due = start_ + changes_.front();
  return std::chrono::ceil<std::chrono::milliseconds>(
      std::chrono::nanoseconds(due - std::min(due, monotonic_time())));
}

void Gate::update(const Actions& actions) {
  for (; time_to_next_change().count() == 0; changes_.pop_front()) {
    set_open(std::exchange(opens_next_, !opens_next_), actions);
  }
  if (commands_ && is_ready_for(commands_, POLLIN)) read_commands(actions);
}

void Gate::read_commands(const Actions& actions) {
  std::array<char, 4096> text{};
  const ssize_t size = read(commands_.get(), text.data(), text.size());
  if (size < 0 && (errno == EAGAIN || errno == EINTR)) return;
  const auto finish_command = [&] { obey(trim(std::exchange(unfinished_command_, {})), actions); };
  for (const char letter : std::span(text).first(std::max<ssize_t>(size, 0))) {
    if (letter == '\n' || letter == '\0') {
      finish_command();
    } else if (unfinished_command_.size() < longest_control_command) {
      unfinished_command_ += letter;
    }
  }
  // perf also takes a command that nothing ends.
  if (std::cmp_less(size, text.size())) finish_command();
  if (size <= 0) commands_ = {};
}

void Gate::obey(std::string_view command, const Actions& actions) {
  if (command.empty()) return;
  if (command == "enable" || command == "disable") {
    set_open(command == "enable", actions);
  } else if (command == "stop") {
    actions.stop();
  } else if (command == "snapshot") {
    wants_snapshot_ = true;
  } else if (command != "ping") {
    notices_.add(Severity::warning, fmt::format("--control ignored '{}'; it knows enable, disable, "
                                                "snapshot, stop and ping",
                                                command));
  }
  if (acknowledgements_ && is_ready_for(acknowledgements_, POLLOUT)) {
    std::ignore = write_all(acknowledgements_.get(), bytes_of(acknowledgement));
  }
}

// An opening covers all the time in which an event may have run.
void Gate::set_open(bool is_open, const Actions& actions) {
  if (std::exchange(is_open_, is_open) == is_open) return;
  const u64 before = monotonic_time();
  actions.switch_events(is_open);
  const std::lock_guard lock(mutex_);
  if (is_open) {
    openings_.push_back({.start = before});
  } else {
    openings_.back().end = monotonic_time();
  }
  if (openings_.size() > most_openings_remembered) openings_.pop_front();
}

u64 Gate::open_time_between(u64 start, u64 end) const {
  const std::lock_guard lock(mutex_);
  u64 time = 0;
  for (auto opening = std::ranges::upper_bound(openings_, start, {}, &Opening::end);
       opening != openings_.end() && opening->start < end; ++opening) {
    time += std::min(end, opening->end) - std::max(start, opening->start);
  }
  return time;
}

}  // namespace hotline::capture

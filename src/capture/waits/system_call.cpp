#include "capture/waits/system_call.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <sys/syscall.h>

#include "base/string_tools.h"
#include "capture/system/system_files.h"

namespace hotline::capture {
namespace {

// What a call's first argument says of its wait.
enum class FirstArgument { nothing, descriptor, address, count };

struct WaitingCall {
  i64 number;
  std::string_view word;
  FirstArgument first = FirstArgument::nothing;
};

using enum FirstArgument;
constexpr auto waiting_calls = std::to_array<WaitingCall>({
    {SYS_read, "read", descriptor},
    {SYS_readv, "read", descriptor},
    {SYS_pread64, "read", descriptor},
    {SYS_preadv, "read", descriptor},
    {SYS_recvfrom, "read", descriptor},
    {SYS_recvmsg, "read", descriptor},
    {SYS_getdents64, "read", descriptor},
    {SYS_write, "write", descriptor},
    {SYS_writev, "write", descriptor},
    {SYS_pwrite64, "write", descriptor},
    {SYS_pwritev, "write", descriptor},
    {SYS_sendto, "write", descriptor},
    {SYS_sendmsg, "write", descriptor},
    {SYS_sendfile, "write", descriptor},
    {SYS_fsync, "fsync", descriptor},
    {SYS_fdatasync, "fsync", descriptor},
    {SYS_accept, "accept", descriptor},
    {SYS_accept4, "accept", descriptor},
    {SYS_connect, "connect", descriptor},
    {SYS_flock, "lock", descriptor},
    {SYS_fcntl, "fcntl", descriptor},
    {SYS_ioctl, "ioctl", descriptor},
    {SYS_futex, "futex", address},
    {SYS_semop, "semaphore"},
    {SYS_semtimedop, "semaphore"},
    {SYS_nanosleep, "sleep"},
    {SYS_clock_nanosleep, "sleep"},
    {SYS_pselect6, "poll", count},
    {SYS_ppoll, "poll"},
    {SYS_epoll_pwait, "poll"},
    {SYS_io_uring_enter, "io_uring"},
    {SYS_wait4, "child"},
    {SYS_waitid, "child"},
    {SYS_clone, "child"},
    {SYS_clone3, "child"},
    {SYS_rt_sigsuspend, "signal"},
    {SYS_rt_sigtimedwait, "signal"},
    {SYS_openat, "open"},
    {SYS_execve, "exec"},
    {SYS_sync, "sync"},
#ifdef __x86_64__
    {SYS_select, "poll", count},
    {SYS_poll, "poll"},
    {SYS_epoll_wait, "poll"},
    {SYS_vfork, "child"},
    {SYS_pause, "signal"},
#endif
});

}  // namespace

std::optional<SystemCall> parse_system_call(std::string_view line) {
  const std::vector<std::string_view> words = split(line, ' ');
  const std::optional<i64> number = words.empty() ? std::nullopt : parse_number<i64>(words.front());
  if (!number || words.size() < 3) return std::nullopt;
  const auto word = [&](size_t index) { return parse_hex(words[index]).value_or(0); };
  SystemCall call{*number, {}, word(words.size() - 2), word(words.size() - 1)};
  for (size_t index = 0; index + 3 < words.size() && index < call.arguments.size(); ++index) {
    call.arguments[index] = word(index + 1);
  }
  return call;
}

std::string describe_wait(i32 tid, const SystemCall& call) {
  if (call.number < 0) return status_letter(tid) == 'D' ? "page fault" : "stopped";
  if (call.may_be_32_bit()) return "system call";
  const auto* const known = std::ranges::find(waiting_calls, call.number, &WaitingCall::number);
  if (known == waiting_calls.end()) return fmt::format("system call {}", call.number);
  const u64 first = call.arguments.front();
  if (known->first == address) return fmt::format("{} {:#x}", known->word, first);
  if (known->first == count && first == 0) return "sleep";
  if (known->first != descriptor) return std::string(known->word);
  std::error_code unreadable;
  const std::string file =
      std::filesystem::read_symlink(fmt::format("/proc/{}/fd/{}", tid, first), unreadable);
  return file.empty() ? std::string(known->word) : fmt::format("{} {}", known->word, file);
}

}  // namespace hotline::capture

#include "capture/waits/system_call.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <poll.h>
#include <sys/syscall.h>

#include "base/process_memory.h"
#include "base/string_tools.h"
#include "capture/system/system_files.h"
#include "records/waiting_calls.h"

namespace hotline::capture {
namespace {

using records::WaitKind;

// What a call's arguments say of its wait.
enum class Subject { nothing, descriptor, descriptor_list, descriptor_count };

struct NumberedCall {
  i64 number;
  std::string_view name;
  Subject subject = Subject::nothing;
};

#define CALL(name, subject) {__NR_##name, #name, Subject::subject}
constexpr auto numbered_calls = std::to_array<NumberedCall>({
    // clang-format off
    CALL(read, descriptor), CALL(readv, descriptor), CALL(pread64, descriptor),
    CALL(preadv, descriptor), CALL(recvfrom, descriptor), CALL(recvmsg, descriptor),
    CALL(recvmmsg, descriptor), CALL(getdents64, descriptor), CALL(splice, descriptor),
    CALL(write, descriptor), CALL(writev, descriptor), CALL(pwrite64, descriptor),
    CALL(pwritev, descriptor), CALL(sendto, descriptor), CALL(sendmsg, descriptor),
    CALL(sendfile, descriptor), CALL(fsync, descriptor), CALL(fdatasync, descriptor),
    CALL(sync_file_range, descriptor), CALL(ftruncate, descriptor), CALL(fallocate, descriptor),
    CALL(accept, descriptor), CALL(accept4, descriptor), CALL(connect, descriptor),
    CALL(flock, descriptor), CALL(fcntl, descriptor), CALL(ioctl, descriptor),
    CALL(pselect6, descriptor_count), CALL(ppoll, descriptor_list),
    CALL(epoll_pwait, nothing), CALL(epoll_pwait2, nothing), CALL(io_uring_enter, nothing),
    CALL(futex, nothing), CALL(semop, nothing), CALL(semtimedop, nothing),
    CALL(nanosleep, nothing), CALL(clock_nanosleep, nothing),
    CALL(wait4, nothing), CALL(waitid, nothing), CALL(clone, nothing), CALL(clone3, nothing),
    CALL(rt_sigsuspend, nothing), CALL(rt_sigtimedwait, nothing),
    CALL(openat, nothing), CALL(close, nothing), CALL(execve, nothing), CALL(sync, nothing),
    CALL(syncfs, nothing), CALL(msync, nothing), CALL(newfstatat, nothing), CALL(statx, nothing),
    CALL(unlinkat, nothing), CALL(renameat2, nothing), CALL(mkdirat, nothing),
    CALL(mmap, nothing), CALL(munmap, nothing), CALL(mprotect, nothing), CALL(madvise, nothing),
    CALL(mremap, nothing), CALL(brk, nothing),
#ifdef __x86_64__
    CALL(select, descriptor_count), CALL(poll, descriptor_list), CALL(epoll_wait, nothing),
    CALL(vfork, nothing), CALL(pause, nothing), CALL(open, nothing), CALL(unlink, nothing),
    CALL(rename, nothing), CALL(renameat, nothing), CALL(mkdir, nothing),
#endif
    // clang-format on
});
#undef CALL

std::optional<u64> only_polled_descriptor(i32 tid, const SystemCall& call) {
  pollfd polled{};
  const std::span bytes(reinterpret_cast<u8*>(&polled), sizeof polled);
  if (call.arguments[1] != 1 || read_process_memory(tid, call.arguments[0], bytes) != sizeof polled)
    return std::nullopt;
  return polled.fd;
}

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

DescribedWait describe_wait(i32 tid, const SystemCall& call) {
  if (call.number < 0) {
    return status_letter(tid) == 'D' ? DescribedWait{{WaitKind::disk, "page fault"}}
                                     : DescribedWait{{WaitKind::other, "stopped"}};
  }
  const auto* const known = std::ranges::find(numbered_calls, call.number, &NumberedCall::number);
  if (call.may_be_32_bit() || known == numbered_calls.end()) {
    return {{WaitKind::other, "system call"}, std::to_string(call.number)};
  }
  DescribedWait described{*records::wait_in_call(known->name)};
  records::Wait& wait = described.wait;
  if (wait.kind <= WaitKind::futex) wait.argument = call.arguments[0];
  if ((known->subject == Subject::descriptor_count && call.arguments[0] == 0) ||
      (known->subject == Subject::descriptor_list && call.arguments[1] == 0)) {
    return {{WaitKind::sleep, "sleep", wait.argument}};
  }
  std::optional<u64> descriptor;
  if (known->subject == Subject::descriptor) descriptor = call.arguments[0];
  if (known->subject == Subject::descriptor_list) descriptor = only_polled_descriptor(tid, call);
  if (!descriptor) return described;

  std::error_code unreadable;
  described.link = fmt::format("/proc/{}/fd/{}", tid, static_cast<i32>(*descriptor));
  described.subject = std::filesystem::read_symlink(described.link, unreadable);
  // Whoever polls one descriptor is about to use it.
  if (wait.kind == WaitKind::poll) wait.kind = WaitKind::transfer;
  if (wait.kind == WaitKind::transfer && described.subject.starts_with('/') &&
      std::filesystem::is_regular_file(described.link, unreadable)) {
    wait.kind = WaitKind::disk;
  }
  return described;
}

}  // namespace hotline::capture

#include "records/waiting_calls.h"

#include <array>

#include "base/flat_map.h"
#include "base/string_tools.h"

namespace hotline::records {

std::optional<Wait> wait_in_call(std::string_view name) {
  struct Calls {
    WaitKind kind;
    std::string_view word;
    std::string_view names;
  };
  using enum WaitKind;
  static constexpr auto table = std::to_array<Calls>({
      {transfer, "read", "read readv pread pread64 preadv recv recvfrom recvmsg recvmmsg"},
      {transfer, "write", "write writev pwrite pwrite64 pwritev send sendto sendmsg sendfile"},
      {transfer, "connect", "connect"},
      {transfer, "ioctl", "ioctl"},
      {transfer, "splice", "splice"},
      {disk, "read", "getdents64"},
      {disk, "fsync", "fsync fdatasync sync_file_range"},
      {disk, "sync", "sync syncfs msync"},
      {disk, "open", "open open64 openat"},
      {disk, "file system",
       "newfstatat statx unlink unlinkat rename renameat renameat2 mkdir "
       "mkdirat ftruncate fallocate close"},
      {disk, "exec", "execve"},
      {disk, "page fault", "handle_mm_fault"},
      {other, "memory map", "mmap munmap mprotect madvise mremap brk"},
      {lock, "lock", "flock fcntl fcntl64"},
      {futex, "futex", "futex"},
      {semaphore, "semaphore", "semop semtimedop"},
      {sleep, "sleep", "nanosleep clock_nanosleep"},
      {poll, "poll", "poll ppoll select pselect pselect6 epoll_wait epoll_pwait epoll_pwait2"},
      {poll, "io_uring", "io_uring_enter"},
      {event, "accept", "accept accept4"},
      {event, "child", "wait4 waitid clone clone3 vfork"},
      {event, "signal", "pause sigsuspend rt_sigsuspend sigtimedwait rt_sigtimedwait"},
  });
  static const auto by_name = [] {
    FlatMap<std::string_view, Wait> waits;
    for (const auto& [kind, word, names] : table) {
      for (const std::string_view one : split(names, ' ')) waits[one] = {kind, word};
    }
    return waits;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace hotline::records

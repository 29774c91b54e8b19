#include "capture/waits/futex_owners.h"

#include <fmt/format.h>
#include <linux/futex.h>
#include <unistd.h>

#include "base/monotonic_time.h"
#include "base/process_memory.h"
#include "base/string_tools.h"
#include "capture/system/system_files.h"

namespace hotline::capture {
namespace {

using records::WaitKind;

// The starts of pthread_mutex_t and pthread_rwlock_t, on 64-bit machines.
struct GlibcMutex {
  static constexpr u32 contended = 2;
  static constexpr u32 kind_bits = 0x3f3;

  u32 word, recursions, owner, users, kind;
};

struct GlibcRwlock {
  static constexpr u32 held_for_writing = 3;  // In `readers`.

  u32 readers, writers, phase_futex, writers_futex;
  std::array<u32, 2> padding;
  u32 writer;
};

// A futex with priority inheritance, and a clock to choose. Older headers lack it.
constexpr u64 futex_lock_pi2 = 13;

template <typename Object>
std::optional<Object> object_at(i32 tid, u64 address) {
  std::array<u8, sizeof(Object)> bytes{};
  if (read_process_memory(tid, address, bytes) != sizeof(Object)) return std::nullopt;
  return std::bit_cast<Object>(bytes);
}

// Zero unless its next release will wake a waiter. Until then, the holder stays the same.
u32 holder_of(const GlibcMutex& mutex) {
  const bool is_contended =
      mutex.word == GlibcMutex::contended || mutex.word == (mutex.owner | FUTEX_WAITERS);
  return is_contended && mutex.users != 0 && (mutex.kind & ~GlibcMutex::kind_bits) == 0
             ? mutex.owner
             : 0;
}

u32 holder_of(const GlibcRwlock& lock) {
  const bool is_held = (lock.readers & 3) == GlibcRwlock::held_for_writing;
  return is_held && lock.padding == std::array<u32, 2>{} ? lock.writer : 0;
}

std::vector<u32> ids_in_each_namespace(i32 tid) {
  const std::string status = read_value(fmt::format("/proc/{}/status", tid));
  std::vector<u32> ids;
  for (const std::string_view id : split(field_of(status, "NSpid"), '\t')) {
    ids.push_back(parse_number<u32>(id).value_or(0));
  }
  return ids;
}

}  // namespace

std::optional<records::ThreadId> FutexOwners::examine(records::ThreadId waiter,
                                                      const SystemCall& call, records::Wait& wait) {
  const u64 address = call.arguments[0];
  const u64 operation = static_cast<u32>(call.arguments[1]) & static_cast<u32>(FUTEX_CMD_MASK);
  const auto value = static_cast<u32>(call.arguments[2]);
  wait.is_shared = (call.arguments[1] & FUTEX_PRIVATE_FLAG) == 0;
  wait.has_timeout = call.arguments[3] != 0;
  wait.is_lock_word = operation == FUTEX_WAIT && value == GlibcMutex::contended;

  const auto found = [&](u32 id, WaitKind kind, u64 object) -> std::optional<records::ThreadId> {
    const auto thread = thread_called(id, waiter, wait.is_shared && kind != WaitKind::join);
    if (!thread) return std::nullopt;
    wait.kind = kind;
    wait.text = name_of(kind);
    wait.argument = object;
    wait.has_holder = true;
    return thread;
  };
  if (operation == FUTEX_LOCK_PI || operation == futex_lock_pi2) {
    return found(object_at<u32>(waiter.tid, address).value_or(0) & FUTEX_TID_MASK, WaitKind::mutex,
                 address);
  }
  if (value == GlibcMutex::contended || (value & FUTEX_WAITERS) != 0) {
    const auto mutex = object_at<GlibcMutex>(waiter.tid, address);
    if (auto holder = found(mutex ? holder_of(*mutex) : 0, WaitKind::mutex, address)) return holder;
  }
  if (value == GlibcRwlock::held_for_writing && operation == FUTEX_WAIT_BITSET) {
    const u64 start = align_down(address, sizeof(u64)) - offsetof(GlibcRwlock, phase_futex);
    const auto lock = object_at<GlibcRwlock>(waiter.tid, start);
    if (auto holder = found(lock ? holder_of(*lock) : 0, WaitKind::rwlock, start)) return holder;
  }
  // The kernel clears a thread's id, and wakes this futex, when that thread exits.
  return wait.is_shared ? found(value, WaitKind::join, address) : std::nullopt;
}

std::optional<records::ThreadId> FutexOwners::thread_called(u32 id, records::ThreadId waiter,
                                                            bool is_shared) {
  constexpr size_t most_processes = 4096;
  constexpr u64 time_between_readings = 200'000'000;
  if (id == 0) return std::nullopt;
  if (namespaces_.size() > most_processes) namespaces_.clear();
  const auto [entry, is_new] = namespaces_.try_emplace(waiter.pid);
  Namespace& space = entry->second;
  if (is_new) space.is_ours = ids_in_each_namespace(waiter.tid).size() <= 1;

  auto tid = static_cast<i32>(id);
  if (!space.is_ours) {
    if (!space.our_tids.contains(id) && monotonic_time() > space.read_at + time_between_readings) {
      space.our_tids.clear();
      for (const i32 one : threads_of(waiter.pid)) {
        const std::vector<u32> ids = ids_in_each_namespace(one);
        if (!ids.empty()) space.our_tids[ids.back()] = one;
      }
      space.read_at = monotonic_time();
    }
    const auto known = space.our_tids.find(id);
    if (known == space.our_tids.end()) return std::nullopt;
    tid = known->second;
  }
  if (access(fmt::format("/proc/{}/task/{}", waiter.pid, tid).c_str(), F_OK) == 0) {
    return records::ThreadId{waiter.pid, tid};
  }
  const std::optional<u32> pid = is_shared ? status_number(tid, "Tgid") : std::nullopt;
  return pid ? std::optional(records::ThreadId{static_cast<i32>(*pid), tid}) : std::nullopt;
}

}  // namespace hotline::capture

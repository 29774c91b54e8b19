#include "capture/rings/ring_reader.h"

#include <csignal>

#include <fmt/format.h>
#include <pthread.h>

#include "base/error.h"
#include "records/record.h"

namespace hotline::capture {
namespace {

// The first passes follow each other quickly, for the sake of the first screen.
constexpr std::chrono::milliseconds first_pause{10};

size_t default_backlog_limit(std::span<const Ring> rings) {
  size_t size = 0;
  for (const Ring& ring : rings) size += ring.size();
  return std::max(size, size_t{64} << 20);
}

// A busy machine's records are worth huge pages.
size_t block_size_for(std::span<const Ring> rings) {
  return rings.size() < 32 ? 256 << 10 : 2 << 20;
}

// Closes the gaps, and returns how many bytes are left.
size_t remove_samples(std::span<u8> bytes, u64& removed) {
  size_t kept = 0;
  for (size_t next = 0; next < bytes.size();) {
    const records::Record record(&bytes[next]);
    const size_t size = record.size();
    if (record.type() == records::RecordType::sample) {
      ++removed;
    } else {
      std::memmove(&bytes[kept], &bytes[next], size);
      kept += size;
    }
    next += size;
  }
  return kept;
}

// Signals are for the program's own threads, and a new thread has its creator's mask.
template <typename Body>
std::thread thread_without_signals(const Body& body) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread thread(body);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

}  // namespace

RingReader::RingReader(RingSet& rings, const ReaderOptions& options)
    : rings_(rings),
      options_(options),
      pool_(block_size_for(rings.rings())),
      thread_(thread_without_signals([this] { run(); })) {
  if (!options.realtime_priority) return;
  const sched_param priority{.sched_priority = *options.realtime_priority};
  const int failure = pthread_setschedparam(thread_.native_handle(), SCHED_FIFO, &priority);
  if (failure == 0) return;
  rings_.stop();
  thread_.join();
  throw Error(fmt::format("cannot take real-time priority {}: {}", priority.sched_priority,
                          errno_text(failure)),
              "it needs CAP_SYS_NICE or a higher `ulimit -r`; or leave out -r");
}

RingReader::~RingReader() {
  rings_.stop();
  thread_.join();
}

std::optional<Pass> RingReader::take(std::chrono::milliseconds longest) {
  std::unique_lock lock(mutex_);
  if (!delivered_.wait_for(lock, longest, [&] { return !passes_.empty(); })) return std::nullopt;
  Pass pass = std::move(passes_.front());
  passes_.pop_front();
  backlog_ -= pass.bytes;
  return pass;
}

void RingReader::run() {
  pthread_setname_np(pthread_self(), "hotline-rings");
  const size_t limit = options_.backlog_limit.value_or(default_backlog_limit(rings_.rings()));
  std::chrono::milliseconds pause = first_pause;
  for (bool more = true; more; pause = std::min(pause + first_pause, options_.pause)) {
    more = rings_.wait(pause);
    const size_t waiting = more ? backlog() : 0;
    if (waiting > 2 * limit) continue;
    Pass pass = read_rings(waiting > limit);
    pass.last = !more;
    deliver(std::move(pass));
  }
}

Pass RingReader::read_rings(bool shed) {
  Pass pass;
  const auto keep = [&](BlockPool::Room room) {
    const size_t kept = shed ? remove_samples(room.bytes, pass.shed_samples) : room.bytes.size();
    pool_.give_back(room.bytes.size() - kept);
    room.bytes = room.bytes.first(kept);
    pass.bytes += kept;
    if (kept != 0) pass.chunks.push_back(std::move(room));
  };
  for (Ring& ring : rings_.rings()) {
    const size_t size = ring.waiting();
    if (size == 0) continue;
    BlockPool::Room room = pool_.reserve(size);
    ring.take(room.bytes);
    keep(std::move(room));
  }
  if (const Bytes others = rings_.other_records(); !others.empty()) {
    BlockPool::Room room = pool_.reserve(others.size());
    std::ranges::copy(others, room.bytes.begin());
    keep(std::move(room));
  }
  return pass;
}

size_t RingReader::backlog() {
  const std::lock_guard lock(mutex_);
  return backlog_;
}

void RingReader::deliver(Pass pass) {
  {
    const std::lock_guard lock(mutex_);
    backlog_ += pass.bytes;
    // Behind a consumer that has stalled, passes with nothing in them must not pile up.
    if (pass.chunks.empty() && !passes_.empty()) {
      passes_.back().shed_samples += pass.shed_samples;
      passes_.back().last = pass.last;
    } else {
      passes_.push_back(std::move(pass));
    }
  }
  delivered_.notify_one();
}

}  // namespace hotline::capture

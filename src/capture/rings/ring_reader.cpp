#include "capture/rings/ring_reader.h"

#include <fmt/format.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"
#include "base/thread_id.h"
#include "base/unsignalled_thread.h"
#include "capture/rings/stream_choice.h"
#include "records/record.h"

namespace hotline::capture {
namespace {

// The first passes follow each other quickly, for the sake of the first screen.
constexpr std::chrono::milliseconds first_pause{10};

// Stack copies pile up for some tenths of a second whenever a large library's tables are first
// read.
size_t default_backlog_limit(RingSet& rings) {
  size_t size = 0;
  for (const Ring& ring : rings.rings()) size += ring.size();
  return std::max(size, size_t{rings.copy_rings().empty() ? 64U : 192U} << 20);
}

// A busy machine's records are worth huge pages. Copies need room for a whole ring before they
// shrink.
size_t block_size_for(RingSet& rings) {
  if (!rings.copy_rings().empty())
    return std::max<size_t>(rings.copy_rings().front().size(), 2 << 20);
  return rings.rings().size() < 32 ? 256 << 10 : 2 << 20;
}

// `load` is the backlog as a share of its limit. Zero is for keeping none.
u32 one_sample_kept_in(double load) {
  return load > 1 ? 0 : load < 0.5 ? 1 : 2U << static_cast<int>((load - 0.5) * 14);
}

// Closes the gaps, and returns how many bytes are left.
template <typename IsKept>
size_t remove_samples(std::span<u8> bytes, const IsKept& is_kept) {
  size_t kept = 0;
  for (size_t next = 0; next < bytes.size();) {
    const records::Record record(&bytes[next]);
    const size_t size = record.size();
    if (record.type() != records::RecordType::sample || is_kept(record)) {
      std::memmove(&bytes[kept], &bytes[next], size);
      kept += size;
    }
    next += size;
  }
  return kept;
}

}  // namespace

RingReader::RingReader(RingSet& rings, const ReaderOptions& options,
                       std::span<const records::Event> events)
    : rings_(rings),
      options_(options),
      pool_(block_size_for(rings)),
      copies_(rings.copy_rings().empty()
                  ? std::nullopt
                  : std::optional(CopyRingReader(events, rings.copy_rings().size()))),
      thread_(thread_without_signals<std::thread>([this] { run(); })) {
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
  // Copies fill their rings within milliseconds. Only a privileged user is granted this.
  if (copies_) setpriority(PRIO_PROCESS, this_thread_id(), PRIO_MIN);
  const size_t limit = options_.backlog_limit.value_or(default_backlog_limit(rings_));
  std::optional<StreamChoice> streams;
  if (copies_ && copies_->has_backstop()) streams.emplace(rings_, *copies_);
  std::chrono::milliseconds pause = first_pause;
  for (bool more = true; more; pause = std::min(pause + first_pause, options_.pause)) {
    if (is_hurried_.exchange(false)) pause = first_pause;
    more = rings_.wait(pause);
    const size_t waiting = more ? backlog() : 0;
    if (waiting > 2 * limit) continue;
    Pass pass = read_rings(static_cast<double>(waiting) / static_cast<double>(limit));
    pass.last = !more;
    deliver(std::move(pass));
    if (streams && more) streams->revise(depth_);
  }
}

Pass RingReader::read_rings(double load) {
  Pass pass;
  const auto add = [&](BlockPool::Room room) {
    pass.bytes += room.bytes.size();
    if (!room.bytes.empty()) pass.chunks.push_back(std::move(room));
  };
  // `room` is the pool's latest.
  const auto keep = [&](BlockPool::Room room) {
    const auto shed = [&](records::Record) {
      ++pass.shed_samples;
      return false;
    };
    const size_t kept = load > 1 ? remove_samples(room.bytes, shed) : room.bytes.size();
    pool_.give_back(room.bytes.size() - kept);
    room.bytes = room.bytes.first(kept);
    add(std::move(room));
  };
  for (size_t number = 0; number < rings_.rings().size(); ++number) {
    Ring& ring = rings_.rings()[number];
    BlockPool::Room room = pool_.reserve(ring.waiting());
    ring.take(room.bytes);
    if (!copies_ || !copies_->has_backstop()) {
      keep(std::move(room));
      if (copies_) keep(copies_->take(number, rings_.copy_rings()[number], 1, pool_));
      continue;
    }
    add(copies_->take(number, rings_.copy_rings()[number], one_sample_kept_in(load), pool_));
    room.bytes = room.bytes.first(remove_samples(room.bytes, [&](records::Record sample) {
      return copies_->is_needed(number, sample.bytes());
    }));
    add(std::move(room));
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

#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "capture/rings/block_pool.h"
#include "capture/rings/copy_ring_reader.h"
#include "capture/rings/ring.h"

namespace hotline::capture {

struct ReaderOptions {
  // Between passes. A record reaches the consumer with the pass after the one that found it.
  std::chrono::milliseconds pause{50};
  // How many bytes may wait for the consumer before samples are shed. By default it is as many as
  // the rings hold, or 64 MB if that is more, or 192 MB with rings of copies.
  std::optional<size_t> backlog_limit;
  std::optional<int> realtime_priority;
};

// What one visit to every ring found.
struct Pass {
  std::vector<BlockPool::Room> chunks;  // Each is a run of whole records.
  size_t bytes = 0;
  u64 shed_samples = 0;
  bool last = false;
};

// Empties the rings on a thread of its own. It only copies, so it keeps up whatever the consumer
// is doing, and when the consumer falls behind it gives way in stages:
//
//   backlog under the limit   everything is kept
//   up to twice the limit     samples are dropped and counted; mappings and threads are kept,
//                             since losing one of those would spoil every later sample
//   beyond that               the rings are left to fill, and the kernel counts what it drops
//
// Stack copies with a backstop are not shed but thinned, from half the limit on, and weigh more.
class RingReader {
 public:
  // `events` are needed if there are rings of copies. Throws Error if the priority is refused.
  RingReader(RingSet& rings, const ReaderOptions& options,
             std::span<const records::Event> events = {});
  RingReader(const RingReader&) = delete;
  RingReader& operator=(const RingReader&) = delete;
  ~RingReader();

  // The oldest pass, unless there is none within `longest`.
  std::optional<Pass> take(std::chrono::milliseconds longest);

  // Any thread. It takes effect after the next pass.
  void adapt_to(records::StackDepth depth) { depth_ = depth; }
  // Any thread. The next few passes come as quickly as the first.
  void hurry() { is_hurried_ = true; }

 private:
  void run();
  Pass read_rings(double load);
  size_t backlog();
  void deliver(Pass pass);

  RingSet& rings_;
  ReaderOptions options_;
  BlockPool pool_;
  std::optional<CopyRingReader> copies_;
  std::atomic<records::StackDepth> depth_ = records::StackDepth::mixed;

  std::atomic<bool> is_hurried_ = false;
  std::mutex mutex_;
  std::condition_variable delivered_;
  std::deque<Pass> passes_;
  size_t backlog_ = 0;

  std::thread thread_;
};

}  // namespace hotline::capture

#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "perfdata/record_stream.h"

namespace hotline::perfdata {

// A stream's blocks, with ways to see them early: looking ahead, and reading on another thread.
class BlockFeed {
 public:
  BlockFeed(const InputFile& file, Section records, StreamContext& context)
      : stream_(file, records, context) {}

  // The block after the last one looked at, which next() will still return. Only before next().
  const Block& look_ahead();

  // From now on, another thread reads and decompresses. Not for a pipe, which may never answer.
  void read_in_background();

  // Empty after the last.
  Block next();

 private:
  void produce(const std::stop_token& stop);
  std::deque<Block> read_parcel();

  RecordStream stream_;
  std::deque<Block> ready_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::deque<Block>> parcels_;  // The last one ends with an empty block.
  std::exception_ptr failure_;
  std::jthread producer_;
};

}  // namespace hotline::perfdata

#pragma once

#include <memory>
#include <vector>

#include "perfdata/block_feed.h"
#include "records/sorter.h"

namespace hotline::perfdata {

using Feeds = std::vector<std::unique_ptr<BlockFeed>>;

// One pass over the records of a recording's files.
class RecordPass {
 public:
  // Sorted, it gives the kernel's records by time. Otherwise it gives all records, as stored.
  RecordPass(Feeds feeds, const records::RunDescription& run, const StreamContext& context,
             bool sorted);

  std::optional<records::Batch> next_batch() { return sorted_ ? next_sorted() : next_as_stored(); }

 private:
  struct Part {
    std::unique_ptr<BlockFeed> feed;
    u64 time = 0;  // Of the last record read.
  };

  std::optional<records::Batch> next_sorted();
  std::optional<records::Batch> next_as_stored();
  Block next_block();
  void sort(const Block& block);
  void end_round_across_files(u64 time);

  std::vector<Part> parts_;  // Those with more to read, the one furthest behind first.
  const records::RunDescription& run_;
  const StreamContext& context_;
  bool sorted_;
  bool several_files_;
  records::Decoder decoder_;
  records::Sorter sorter_;
  u64 newest_time_ = 0;
  u64 round_time_ = 0;

  Block current_;
  std::vector<records::Record> batch_;
};

}  // namespace hotline::perfdata

#pragma once

#include <span>
#include <utility>
#include <vector>

#include "base/flat_map.h"
#include "records/decoder.h"

namespace hotline::ingest {

// A sample that reads counters (perf's :S modifier) stands for each of them, weighted by how far
// it has moved since it was last read.
class CounterDeltas {
 public:
  struct Delta {
    records::EventIndex event;
    u64 period;
  };

  CounterDeltas(std::span<const records::Event> events, const records::Decoder& decoder)
      : events_(events), decoder_(decoder) {}

  // The counters that moved. Valid until the next call.
  std::span<const Delta> advance(const records::SampleRecord& sample);

 private:
  std::span<const records::Event> events_;
  const records::Decoder& decoder_;
  FlatMap<std::pair<u64, i32>, u64> last_values_;  // By id and thread.
  std::vector<records::CounterReading> readings_;
  std::vector<Delta> deltas_;
};

}  // namespace hotline::ingest

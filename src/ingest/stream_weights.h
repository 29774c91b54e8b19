#pragma once

#include <optional>
#include <span>

#include "base/notices.h"
#include "records/sample_record.h"

namespace hotline::ingest {

// Makes one event's samples of those of several streams (capture/opening/stack_streams.h).
//
// A stack that fits the small copy can be taken by the shallow stream or the deep one, and weighs
// as one sample at their joint rate. Any other can be taken only by the deep one, and keeps its
// period. So does every stack while the shallow stream is off.
class StreamWeights {
 public:
  explicit StreamWeights(std::span<const records::Event> events);

  // For a sample of the event: the size of the copy that tells deep stacks from shallow ones.
  // Nothing if that does not matter.
  std::optional<size_t> shallow_size(records::EventIndex event) const;

  // Gives the sample its main event and its weight. False if another stream's stands in for it.
  bool weigh(records::SampleRecord& sample, bool is_deep) {
    return !events_[sample.event].stream || weigh_in_stream(sample, is_deep);
  }

  // Says where the rate was lower than the event's.
  void report(Notices& notices) const;

 private:
  bool weigh_in_stream(records::SampleRecord& sample, bool is_deep);

  std::span<const records::Event> events_;
  u64 deep_frequency_ = 0;
  u64 dense_frequency_ = 0;
  u64 backstop_frequency_ = 0;
  bool has_dense_samples_ = false;
  double owed_to_dense_ = 0;  // What rounding has left of its periods.
  // Sums of periods.
  double whole_ = 0;
  double deep_ = 0;
  double among_deep_ = 0;
  double switching_ = 0;
  double thinned_ = 0;
  double from_backstop_ = 0;
};

}  // namespace hotline::ingest

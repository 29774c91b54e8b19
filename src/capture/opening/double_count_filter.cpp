#include "capture/opening/double_count_filter.h"

#include "records/side_band.h"

namespace hotline::capture {

DoubleCountFilter::DoubleCountFilter(std::span<const records::Event> events,
                                     const FlatMap<i32, std::vector<u64>>& late_threads,
                                     std::optional<records::EventIndex> own_event)
    : decoder_(events), own_event_(own_event) {
  for (const auto& [tid, ids] : late_threads) {
    counted_under_[tid] = tid;
    for (const u64 id : ids) opened_on_[id] = tid;
  }
}

records::Batch DoubleCountFilter::filter(records::Batch batch) {
  if (counted_under_.empty()) return batch;
  admitted_.clear();
  for (const records::Record record : batch) {
    if (admit(record)) admitted_.push_back(record);
  }
  return admitted_;
}

bool DoubleCountFilter::admit(records::Record record) {
  using records::RecordType;
  if (record.type() == RecordType::lost) return true;
  records::SampleId from;
  if (record.type() == RecordType::sample) {
    decoder_.decode_sample(record, sample_);
    if (sample_.event == own_event_) return true;
    from = sample_;
  } else {
    from = decoder_.decode_sample_id(record);
  }
  if (const auto root = counted_under_.find(from.tid); root != counted_under_.end()) {
    const auto opened = opened_on_.find(from.id);
    if (opened == opened_on_.end() || opened->second != root->second) return false;
  }
  if (record.type() == RecordType::fork) follow_fork(record);
  return true;
}

// Events are enabled after the last one is opened, so this is never the birth of a late thread: a
// child that has the number of one is a new thread.
void DoubleCountFilter::follow_fork(records::Record fork) {
  const records::TaskRecord task = records::decode_task(fork);
  const auto parent = counted_under_.find(task.parent_tid);
  if (parent == counted_under_.end()) {
    counted_under_.erase(task.tid);
  } else {
    const i32 root = parent->second;
    counted_under_[task.tid] = root;
  }
}

}  // namespace hotline::capture

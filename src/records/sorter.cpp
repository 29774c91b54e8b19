#include "records/sorter.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace hotline::records {
namespace {

// Small enough that a batch's records are still in the cache when they are decoded.
constexpr size_t most_records_in_batch = 4096;

}  // namespace

bool Sorter::comes_after(const Run& left, const Run& right) {
  return std::tie(left.time, left.sequence) > std::tie(right.time, right.sequence);
}

void Sorter::start_run(Record record, u64 time, const Owner& owner) {
  close_run();
  const u8* start = record.bytes().data();
  open_run_ = {time, runs_started_++, start, start, owner};
}

void Sorter::close_run() {
  if (open_run_.next == open_run_.end) return;
  newest_time_ = std::max(newest_time_, last_time_);
  runs_.push_back(std::exchange(open_run_, {}));
  std::ranges::push_heap(runs_, comes_after);
}

void Sorter::end_round() {
  close_run();
  release_time_ = std::max(release_time_, std::exchange(previous_round_time_, newest_time_));
}

void Sorter::flush() {
  close_run();
  release_time_ = previous_round_time_ = newest_time_;
}

bool Sorter::may_release(u64 time) const {
  return time <= release_time_ || (over_capacity_ && waiting_bytes_ > capacity_ / 2);
}

[[gnu::flatten]] Batch Sorter::next_batch() {
  close_run();
  batch_.clear();
  batch_owners_.clear();
  over_capacity_ = waiting_bytes_ > (over_capacity_ ? capacity_ / 2 : capacity_);
  while (!runs_.empty() && may_release(runs_.front().time) &&
         batch_.size() < most_records_in_batch) {
    release_oldest_record();
  }
  return batch_;
}

void Sorter::release_oldest_record() {
  Run& run = runs_.front();
  const Record record(run.next);
  batch_.push_back(record);
  waiting_bytes_ -= record.size();
  run.next += record.size();
  if (run.next != run.end) {
    run.time = decoder_.time_of(Record(run.next));
    sink_top_run();
    return;
  }
  batch_owners_.push_back(std::move(run.owner));
  std::ranges::pop_heap(runs_, comes_after);
  runs_.pop_back();
}

// The standard library can only pop and push again, which costs twice as much.
void Sorter::sink_top_run() {
  for (size_t parent = 0, child = 1; child < runs_.size(); parent = child, child = 2 * child + 1) {
    if (child + 1 < runs_.size() && comes_after(runs_[child], runs_[child + 1])) ++child;
    if (!comes_after(runs_[parent], runs_[child])) return;
    std::swap(runs_[parent], runs_[child]);
  }
}

}  // namespace hotline::records

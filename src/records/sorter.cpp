#include "records/sorter.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace hotline::records {
namespace {

constexpr size_t most_followed_streams = 8;
constexpr size_t lines_ahead = 5;

}  // namespace

u64 Sorter::add(Bytes records, const Owner& owner) {
  bool is_in_run = records.data() == open_run_.end && owner == open_run_.owner;
  u64 last_time = last_time_;
  SizeGuess size;
  const u8* const end = records.data() + records.size();
  for (const u8* next = records.data(); next != end; next += size.confirmed(Record(next).size())) {
    const u64 time = decoder_.time_of(Record(next));
    if (!is_in_run || time < last_time) [[unlikely]] {
      if (std::exchange(is_in_run, true)) open_run_.end = next;
      last_time_ = last_time;
      start_run(Record(next), time, owner);
    }
    last_time = time;
  }
  if (is_in_run) open_run_.end = end;
  waiting_bytes_ += records.size();
  return last_time_ = last_time;
}

void Sorter::start_run(Record record, u64 time, const Owner& owner) {
  close_run();
  const u8* start = record.bytes().data();
  open_run_ = {start, start, owner};
  first_time_ = time;
}

void Sorter::close_run() {
  if (open_run_.next == open_run_.end) return;
  newest_time_ = std::max(newest_time_, last_time_);
  if (free_runs_.empty()) {
    free_runs_.push_back(runs_.size());
    runs_.emplace_back();
  }
  const u32 place = free_runs_.back();
  free_runs_.pop_back();
  runs_[place] = std::exchange(open_run_, {});
  turns_.push_back(Turn{first_time_} << 64 | u64{runs_closed_++} << 32 | place);
  std::ranges::push_heap(turns_, std::greater());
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
  batch_size_ = 0;
  batch_owners_.clear();
  over_capacity_ = waiting_bytes_ > (over_capacity_ ? capacity_ / 2 : capacity_);
  while (!turns_.empty() && may_release(time_in(turns_.front())) &&
         batch_size_ < most_records_in_batch) {
    release_oldest_records();
  }
  return Batch(batch_).first(batch_size_);
}

// Those of the first run, until it is another's turn.
void Sorter::release_oldest_records() {
  const auto number_and_place = static_cast<u64>(turns_.front());
  const auto place = static_cast<u32>(number_and_place);
  Turn limit = Turn{release_time_} << 64;
  for (size_t child = 1; child <= 2 && child < turns_.size(); ++child) {
    limit = std::min(limit, turns_[child]);
  }
  Run& run = runs_[place];
  const u8* next = run.next;
  Turn turn = 0;
  SizeGuess size;
  Record* output = &batch_[batch_size_];
  do {
    *output++ = Record(next);
    next += size.confirmed(Record(next).size());
    if (next == run.end) break;
    turn = Turn{decoder_.time_of(Record(next))} << 64 | number_and_place;
  } while (turn <= limit && output != batch_.end());
  batch_size_ = output - batch_.begin();
  waiting_bytes_ -= next - std::exchange(run.next, next);
  if (next != run.end) {
    // The processor follows a few streams by itself, but not one for each CPU of a large machine.
    if (turns_.size() > most_followed_streams) {
      for (size_t line = 1; line <= lines_ahead; ++line) __builtin_prefetch(next + 64 * line);
    }
    replace_first_turn(turn);
    return;
  }
  batch_owners_.push_back(std::move(run.owner));
  free_runs_.push_back(place);
  std::ranges::pop_heap(turns_, std::greater());
  turns_.pop_back();
}

// The standard library can only pop and push again, which costs twice as much.
void Sorter::replace_first_turn(Turn turn) {
  size_t parent = 0;
  for (size_t child = 1; child < turns_.size(); parent = child, child = 2 * child + 1) {
    if (child + 1 < turns_.size()) child += turns_[child + 1] < turns_[child] ? 1 : 0;
    if (turn < turns_[child]) break;
    turns_[parent] = turns_[child];
  }
  turns_[parent] = turn;
}

}  // namespace hotline::records

#include "session/record/triggers.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/units.h"
#include "profile/wait_label.h"

namespace hotline::session {
namespace {

using records::WaitKind;

// Nobody waits so for lack of work.
bool is_always_a_stall(const profile::WaitLabel& wait) {
  return wait.state == records::ThreadState::runnable || wait.kind == WaitKind::disk ||
         records::is_lock(wait.kind);
}

// These are how a thread passes idle time, and also how a busy one gets stuck. All other kinds are
// taken for waiting for work.
bool is_a_stall_after_work(const profile::WaitLabel& wait) {
  return wait.kind == WaitKind::sleep || wait.kind == WaitKind::transfer ||
         wait.kind == WaitKind::other;
}

}  // namespace

void Triggers::on_sample(const profile::Sample& sample) {
  if (sample.metric != timer_ || sample.fields.tid == 0) return;
  if (levels_.cpu_percent && !profile::WaitLabel::of(sample.labels).is_waiting()) {
    add_cpu_time(sample.fields.time, sample.fields.period);
  }
  if (levels_.stall) look_for_stall(sample);
}

void Triggers::on_record(const records::SideBand& record) {
  if (record.type() == records::RecordType::exit)
    threads_.erase(record.as<records::TaskRecord>()->tid);
}

void Triggers::add_cpu_time(u64 time, u64 amount) {
  // Noise around the level must not fire again and again.
  constexpr double share_to_fall_to = 0.8;
  for (; !last_second_.empty() && last_second_.front().time + one_second <= time;
       last_second_.pop_front()) {
    cpu_time_ -= last_second_.front().amount;
  }
  const auto percent = [this] { return 100 * static_cast<double>(cpu_time_) / one_second; };
  if (percent() < share_to_fall_to * *levels_.cpu_percent) is_busy_ = false;
  last_second_.push_back({time, amount});
  cpu_time_ += amount;
  if (percent() > *levels_.cpu_percent && !std::exchange(is_busy_, true)) {
    fire_(fmt::format("CPU use passed {:g}%", *levels_.cpu_percent));
  }
}

void Triggers::look_for_stall(const profile::Sample& sample) {
  const profile::WaitLabel wait = profile::WaitLabel::of(sample.labels);
  const u64 start = sample.fields.time - sample.wait_length;
  const bool is_long = wait.is_waiting() && sample.wait_length > *levels_.stall;
  WatchedThread& thread =
      threads_.try_emplace(sample.fields.tid, WatchedThread{start}).first->second;
  if (!is_long) return;
  const u64 active_since = std::exchange(thread.active_since, sample.fields.time);
  const bool was_at_work = start >= active_since + std::max(one_second, 2 * *levels_.stall);
  if (thread.judged_wait == start ||
      !(is_always_a_stall(wait) || (was_at_work && is_a_stall_after_work(wait))))
    return;
  thread.judged_wait = start;
  const std::string_view what = sample.labels[profile::Label::wait].text_or_empty();
  fire_(fmt::format("{} (tid {}) stalled for over {} ms: {}", sample.thread.label.comm,
                    sample.fields.tid, *levels_.stall / one_millisecond,
                    wait.state == records::ThreadState::runnable ? "no CPU was free"
                    : what.empty()                               ? "blocked"
                                                                 : what));
}

}  // namespace hotline::session

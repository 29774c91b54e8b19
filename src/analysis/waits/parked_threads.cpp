#include "analysis/waits/parked_threads.h"

#include "profile/wait_label.h"

namespace hotline::analysis {
namespace {

constexpr double negligible_time = 1000;

}  // namespace

void ParkedThreads::add(u32 recording, const profile::Sample& sample) {
  using enum records::WaitKind;
  const auto wait = profile::WaitLabel::of(sample.labels);
  const profile::Weight weight{1, static_cast<double>(sample.fields.period)};
  Times& times = times_[{recording, sample.fields.tid}];
  if (wait.state == records::ThreadState::running) times.running += weight.period;
  if (wait.state != records::ThreadState::runnable) times.all += weight.period;
  if (wait.state != records::ThreadState::blocked || wait.kind == disk || is_lock(wait.kind))
    return;
  const bool may_be_the_cause = wait.kind == sleep || wait.kind == transfer;
  (may_be_the_cause ? times.in_pool : times.for_events) += weight;
  if (!may_be_the_cause) return;
  times.pool = 0;
  for (const profile::SampledFrame& frame : sample.stack) {
    times.pool = hash_of(times.pool, hash_value(frame.frame));
  }
}

void ParkedThreads::decay(double factor) {
  for (auto& [id, times] : times_) {
    for (double* part : {&times.all, &times.running, &times.for_events.samples,
                         &times.for_events.period, &times.in_pool.samples, &times.in_pool.period}) {
      *part *= factor;
    }
  }
  erase_if(times_, [](const auto& entry) { return entry.second.all < negligible_time; });
}

FlatSet<ParkedThreads::Id> ParkedThreads::find() const {
  constexpr size_t fewest_that_drown = 4;
  constexpr size_t fewest_in_a_pool = 8;
  const auto is_idle_in = [](const profile::Weight& waits, const Times& times) {
    constexpr double shortest_mean_wait = 30e6;
    return waits.period >= 0.9 * times.all && times.running <= 0.02 * times.all &&
           waits.period >= shortest_mean_wait * waits.samples;
  };
  FlatMap<u64, size_t> pool_sizes;
  for (const auto& [id, times] : times_) {
    // A pool whose threads keep coming back is at work.
    constexpr double most_wake_ups_a_second = 2;
    constexpr double pieces_of_one_wait = 16;
    const bool is_still = times.in_pool.samples <=
                          pieces_of_one_wait + most_wake_ups_a_second * times.in_pool.period / 1e9;
    if (is_idle_in(times.in_pool, times) && is_still) ++pool_sizes[times.pool];
  }
  FlatSet<Id> parked;
  bool has_active_thread = false;
  for (const auto& [id, times] : times_) {
    if (is_idle_in(times.for_events, times) ||
        (is_idle_in(times.in_pool, times) && pool_sizes[times.pool] >= fewest_in_a_pool)) {
      parked.insert(id);
    } else {
      has_active_thread = true;
    }
  }
  if (parked.size() < fewest_that_drown || !has_active_thread) parked.clear();
  return parked;
}

}  // namespace hotline::analysis

#include "session/mostly_waiting.h"

#include <fmt/format.h>

namespace hotline::session {

// The machine as a whole is no target, and is mostly idle.
MostlyWaiting::MostlyWaiting(const records::RunDescription& run, const records::Event* timer)
    : run_(run), timer_(timer), span_(run) {
  const bool has_target =
      timer != nullptr && !run.is_gated && timer->attr.inherit != 0 &&
      timer->attr.sample_freq != 0 && timer->attr.exclude_user == 0 &&
      (timer->attr.enable_on_exec != 0 || run.purpose == records::Purpose::profile);
  if (!has_target) timer_ = nullptr;
}

void MostlyWaiting::on_sample(const profile::Sample& sample) {
  constexpr size_t most_threads = 1 << 20;
  constexpr double slowest_cycles_a_nanosecond = 2.5;
  if (timer_ != &run_.events[sample.metric]) return;
  const u32 serial = sample.thread.label.serial;
  if (sample.fields.tid == 0 || serial >= most_threads) {
    timer_ = nullptr;
    return;
  }
  if (serial >= threads_.size()) threads_.resize(serial + 1);
  const auto period = static_cast<double>(sample.fields.period);
  threads_[serial].time += timer_->is_clock()
                               ? period
                               : std::max(1e9 * static_cast<double>(sample.count) /
                                              static_cast<double>(timer_->attr.sample_freq),
                                          period / slowest_cycles_a_nanosecond);
  threads_[serial].sampled.extend_to(sample.fields.time);
}

// Each thread counts by its own running time, so that idle helpers do not.
std::string MostlyWaiting::verdict() const {
  constexpr double shortest_run = 0.5e9;
  constexpr double mostly_waiting = 0.4;
  double running = 0;
  double weighted_shares = 0;
  profile::TimeRange sampled;
  for (const auto& [time, own] : threads_) {
    if (own.empty()) continue;
    running += time;
    weighted_shares += time * time / std::max(time, static_cast<double>(own.length()));
    sampled.extend_to(own.first);
    sampled.extend_to(own.last);
  }
  const auto elapsed = static_cast<double>(span_.with(sampled).length());
  if (timer_ == nullptr || running == 0 || elapsed < shortest_run) return "";
  const double share = std::min(weighted_shares / running, running / elapsed);
  if (share >= mostly_waiting) return "";
  return fmt::format(
      "the target was mostly waiting{}: its threads are seen running for {:.0f}% of the time; "
      "--wall shows the rest",
      timer_->attr.exclude_kernel != 0 ? ", or in the kernel" : "", 100 * share);
}

}  // namespace hotline::session

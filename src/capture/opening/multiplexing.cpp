#include "capture/opening/multiplexing.h"

#include <algorithm>
#include <map>

#include "records/core_types.h"
#include "records/running_time.h"

namespace hotline::capture {
namespace {

// Descriptors are switched on and read one after another, so their times never quite agree.
constexpr double least_whole_share = 0.97;
constexpr u64 least_missed_ns = 2'000'000;
constexpr std::chrono::seconds longest_pause_between_looks{16};

}  // namespace

Multiplexing::Multiplexing(std::vector<records::Event> events, const EventSet& opened)
    : events_(std::move(events)), opened_(opened), reported_(events_.size()) {
  records::merge_core_types(events_);
}

void Multiplexing::look_if_due(bool is_last, ByteBuffer& output) {
  if ((events_.front().attr.read_format & records::running_time_fields) == 0) return;
  if (!is_last && Clock::now() < next_look_) return;
  pause_ = std::min(2 * pause_, longest_pause_between_looks);
  next_look_ = Clock::now() + pause_;

  // A thread has a descriptor for each CPU. Each is enabled for as long as the thread runs
  // anywhere, and running only while it runs there.
  std::map<std::pair<records::EventIndex, i32>, records::RunningTime> by_place;
  for (const auto& [event, place, reading] : opened_.read_samplers()) {
    if (events_[event].is_helper()) continue;
    const i32 thread_or_cpu = place.tid == Place::any ? place.cpu : place.tid;
    records::RunningTime& time =
        by_place[{events_[event].counted_under.value_or(event), thread_or_cpu}];
    time = {std::max(time.enabled, reading.time_enabled), time.running + reading.time_running};
  }
  std::map<records::EventIndex, records::RunningTime> by_metric;
  for (const auto& [key, time] : by_place) {
    by_metric[key.first].enabled += time.enabled;
    by_metric[key.first].running += std::min(time.running, time.enabled);
  }
  for (const auto& [event, time] : by_metric) {
    if (time.share() < least_whole_share && time.enabled - time.running >= least_missed_ns) {
      reported_[event] = true;
    }
    if (reported_[event]) records::encode_running_time(events_[event], time, output);
  }
}

}  // namespace hotline::capture

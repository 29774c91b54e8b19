#include "ingest/wall/short_waits.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace hotline::ingest {
namespace {

constexpr ptrdiff_t looks_to_share_by = 16;
constexpr size_t departures_to_share_by = 64;
// Evidence that would have to stand for more than so many times its due has missed something.
constexpr double most_times_stood_for = 3;

bool is_asleep(const Sighting& look) { return look.seen.state == records::ThreadState::blocked; }

double sum_over(const std::vector<Sighting>& sightings, const auto& part) {
  double sum = 0;
  for (const Sighting& sighting : sightings)
    sum += static_cast<double>(std::invoke(part, sighting));
  return sum;
}

}  // namespace

void ShortWaits::add(u64 length, u64 end, std::vector<Sighting> looks,
                     std::optional<Sighting> departure) {
  unbilled_ += length;
  ++count_;
  last_end_ = end;
  const auto keep = [&](Sighting& sighting, std::vector<Sighting>& kept) {
    sighting.wait_length = std::max<u64>(length, 1);
    sighting.time = end;
    kept.push_back(std::move(sighting));
  };
  for (Sighting& look : looks) keep(look, looks_);
  if (departure) keep(*departure, departures_);
}

void ShortWaits::settle(bool must, const Bill& bill) {
  const bool has_enough = std::ranges::count_if(looks_, is_asleep) >= looks_to_share_by ||
                          departures_.size() >= departures_to_share_by;
  if (count_ == 0 || !(must || has_enough)) return;
  const double looked_at = sum_over(looks_, &Sighting::interval);
  std::erase_if(looks_, std::not_fn(is_asleep));
  const double seen_asleep = sum_over(looks_, &Sighting::interval);
  const auto whole = static_cast<double>(unbilled_);
  const double awake_part = looked_at > 0 ? 1 - seen_asleep / looked_at : 0;
  const auto count = static_cast<double>(std::exchange(count_, 0));
  usual_wake_up_ += (whole * awake_part / count - usual_wake_up_) / 4;
  usual_unseen_end_ += ((whole - seen_asleep) / count - usual_unseen_end_) / 4;

  double asleep_left = whole * (1 - awake_part);
  // A look gets no stack of a woken thread, so it cannot speak for waits that are mostly a wake-up.
  if (trust_ == Trust::departures || awake_part > 0.5) {
    asleep_left -= share_by_departures(awake_part, bill);
  }
  asleep_left -= share_by_looks(bill);
  asleep_left -= share_by_departures(awake_part, bill);
  const u64 asleep = std::min(static_cast<u64>(std::max(asleep_left, 0.0)), unbilled_);
  bill_wait(bill, {records::ThreadState::blocked}, asleep, unbilled_ - asleep, last_end_);
  unbilled_ = 0;
}

// The end of a wait shows no stack: the thread is awake by then, or runs before the look is over.
double ShortWaits::share_by_looks(const Bill& bill) {
  const auto part_of = [](double time, const Sighting& look) {
    return std::min(time / static_cast<double>(look.wait_length), 1 - 1 / most_times_stood_for);
  };
  const auto weight_of = [&](const Sighting& look) {
    const double unseen_end = std::max(usual_wake_up_, usual_unseen_end_);
    return static_cast<double>(look.interval) / (1 - part_of(unseen_end, look));
  };
  const double scale = std::min(static_cast<double>(unbilled_),
                                most_times_stood_for * sum_over(looks_, &Sighting::interval)) /
                       std::max(sum_over(looks_, weight_of), 1.0);
  double asleep = 0;
  for (const Sighting& look : std::exchange(looks_, {})) {
    const u64 share = std::min<u64>(std::llround(scale * weight_of(look)), unbilled_);
    const auto woken = static_cast<u64>(static_cast<double>(share) * part_of(usual_wake_up_, look));
    bill_wait(bill, look.seen, share - woken, woken, look.time);
    unbilled_ -= share;
    asleep += static_cast<double>(share - woken);
  }
  return asleep;
}

double ShortWaits::share_by_departures(double awake_part, const Bill& bill) {
  const auto weight_of = [](const Sighting& departure) {
    // One of a hundred switches that happens to be a long wait says little of the others.
    constexpr double most_time_stood_for = 4e6;
    const auto length = static_cast<double>(departure.wait_length);
    return std::max(
        length, std::min(static_cast<double>(departure.interval) * length, most_time_stood_for));
  };
  const double scale =
      std::min(static_cast<double>(unbilled_) / std::max(sum_over(departures_, weight_of), 1.0),
               most_times_stood_for);
  double asleep = 0;
  for (const Sighting& departure : std::exchange(departures_, {})) {
    const u64 share = std::min<u64>(std::llround(scale * weight_of(departure)), unbilled_);
    const auto woken = static_cast<u64>(static_cast<double>(share) * awake_part);
    bill_wait(bill, departure.seen, share - woken, woken, departure.time);
    unbilled_ -= share;
    asleep += static_cast<double>(share - woken);
  }
  return asleep;
}

}  // namespace hotline::ingest

#include "runtime/python/looks.h"

#include <algorithm>

namespace hotline::runtime::python {
namespace {

// A look that is further from a sample than this says nothing of it.
constexpr u64 reach = 1'000'000'000;
// A late look at a wait is better than one that is further than this.
constexpr u64 reach_of_wait = 100'000'000;
constexpr size_t most_looks = 4096;
// Where native stacks prove nothing, this many looks on each side must agree.
constexpr i64 looks_in_long_call = 3;

}  // namespace

void Looks::add(Look look) {
  if (looks_.size() == most_looks) looks_.pop_front();
  looks_.push_back(std::move(look));
}

void Looks::prolong(u64 time) {
  if (!looks_.empty()) looks_.back().until = time;
}

void Looks::forget_before(u64 time) {
  while (looks_.size() > 1 && looks_.front().until + reach < time) looks_.pop_front();
}

size_t Looks::first_lasting_to(u64 time) const {
  return std::ranges::lower_bound(looks_, time, {}, &Look::until) - looks_.begin();
}

size_t Looks::frames_in_common(size_t index, i64 distance) const {
  const size_t other = index + distance;
  if (other >= looks_.size()) return 0;
  const std::vector<PythonFrame>& frames = looks_[index].stack.frames;
  const std::vector<PythonFrame>& others = looks_[other].stack.frames;
  const size_t count = std::ranges::mismatch(frames, others).in1 - frames.begin();
  return count == frames.size() && count < others.size() ? count - (count > 0) : count;
}

Match Looks::for_running(u64 time, const Comparison& compare) const {
  size_t index = first_lasting_to(time);
  const auto distance_to = [&](size_t one) {
    return std::max(looks_[one].time, time) - std::min(looks_[one].time, time);
  };
  if (index > 0 && (index == looks_.size() || distance_to(index - 1) < distance_to(index))) --index;
  if (index == looks_.size() || distance_to(index) > reach) return {};

  const Look& look = looks_[index];
  const size_t all = look.stack.frames.size();
  const size_t beyond_sample = frames_in_common(index, look.time < time ? 1 : -1);
  const Likeness likeness = compare(look);
  bool is_steady = look.stack.is_steady && likeness != Likeness::other_call;
  for (i64 distance = -looks_in_long_call; distance <= looks_in_long_call; ++distance) {
    is_steady &= likeness == Likeness::same_call || frames_in_common(index, distance) == all;
  }
  return {&look, is_steady ? all : std::min(beyond_sample, all - (all > 0))};
}

// A wait that has been seen lasts on, so a later look is more likely to be of it than an earlier.
Match Looks::for_blocked(u64 time, const Comparison& compare) const {
  const auto fits = [&](const Look& look) {
    if (look.time > time + reach_of_wait || time > look.until + reach_of_wait) return false;
    const Likeness likeness = compare(look);
    return likeness == Likeness::unknown ? look.time <= time && time <= look.until
                                         : likeness != Likeness::other_call;
  };
  const auto later = looks_.begin() + first_lasting_to(time);
  const auto end =
      looks_.begin() + std::min(first_lasting_to(time + reach_of_wait) + 1, looks_.size());
  if (const auto found = std::find_if(later, end, fits); found != end) {
    return {&*found, found->stack.frames.size()};
  }
  const std::reverse_iterator start(looks_.begin() + first_lasting_to(time - reach_of_wait));
  const auto found = std::find_if(std::reverse_iterator(later), start, fits);
  return found != start ? Match{&*found, found->stack.frames.size()} : Match{};
}

}  // namespace hotline::runtime::python

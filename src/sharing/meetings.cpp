// Two threads on one line need not contend: they may take turns, share a CPU, or inherit memory
// from one another. What marks contention is the order A, B, A within a short window:
//
//   contending    A  B A   B  A B  A   B      B comes between two samples of A, again and again
//   taking turns  A A A A  B B B B  A A A     only across a gap that is long, for A
//
// That is a meeting, provided that A stayed on its CPU meanwhile, B was on another, and one of them
// wrote. The window follows how often A is usually sampled on the line, so it is short for a line
// that takes most of A's time, and longer for one that takes a few percent. A thread that is mostly
// on the line at tick after tick, and then skips two, has been away.
//
// Watchpoint hits need more leeway. On a busy machine, hotline itself takes the CPU of A or B to
// arm them, and the burst is over before that thread is back. So the window is measured in A's own
// running time, and it is enough that one of the two has stayed on its CPU since A's last sample.

#include "sharing/meetings.h"

#include <algorithm>
#include <utility>

namespace hotline::sharing {
namespace {

constexpr u64 microsecond = 1000;

// No window is longer than the reach. A slower timer needs more to find a line of the same share.
constexpr u64 ticks_in_reach = 40;
constexpr u64 least_reach = 10'000 * microsecond;
constexpr u64 most_reach = 20'000 * microsecond;
constexpr u64 usual_gaps_in_a_window = 3;
// Bursts are few, and more likely to fall into a long gap than a short one.
constexpr u64 usual_gaps_around_a_burst = 5;

constexpr u64 ticks_in_a_short_gap = 2;
constexpr int largest_majority = 8;

// A watchpoint catches even the rarest write. Only one that comes this often can cost anything.
constexpr u64 busy_interval = 100 * microsecond;
constexpr u32 quick_hits_when_busy = 2;
constexpr u64 longest_burst = 10'000 * microsecond;

// With more threads than this on a line, the latest few meet often enough.
constexpr size_t most_visitors = 8;

}  // namespace

MeetingDetector::Visitor& MeetingDetector::visitor_for(u32 thread) {
  const auto known = std::ranges::find(visitors_, thread, &Visitor::thread);
  if (known != visitors_.end()) return *known;
  Visitor& place = visitors_.size() < most_visitors
                       ? visitors_.emplace_back()
                       : *std::ranges::min_element(visitors_, {}, &Visitor::last_seen);
  place = {.thread = thread};
  return place;
}

bool MeetingDetector::continues_busy_run(Visitor& visitor, const Access& hit) {
  const bool quick = hit.time - visitor.last_hit <= busy_interval;
  // Hits on other words may come in between, as when a loop fills a structure.
  if (quick && hit.touch.bytes.offset != visitor.hit_offset) {
    return visitor.quick_hits >= quick_hits_when_busy;
  }
  visitor.quick_hits = quick ? visitor.quick_hits + 1 : 0;
  visitor.last_hit = hit.time;
  visitor.hit_offset = hit.touch.bytes.offset;
  return visitor.quick_hits >= quick_hits_when_busy;
}

// Whether a gap between two of a thread's samples on the line was a pause in its use of the line.
//
// The mean gap cannot tell when turns are short. A thread with the gaps 1 1 1 4 1 1 1 4, in ticks,
// has a mean of nearly 2, so the pauses of 4 fit within three times the mean, and the other
// thread's turns would pass for contention. Counting is not misled: if gaps of one tick clearly
// outnumber the others, the thread is on the line all the time or not at all, and a gap of three is
// a pause.
bool MeetingDetector::is_pause(Visitor& visitor, u64 gap, u64 tick) {
  if (tick == 0) return false;
  int& majority = visitor.short_gap_majority;
  const bool paused = majority > largest_majority / 2 && gap > ticks_in_a_short_gap * tick;
  majority = std::clamp(majority + (gap <= tick ? 1 : -1), -largest_majority, largest_majority);
  return paused;
}

Meeting MeetingDetector::close_gap(Visitor& visitor, const Access& sample) const {
  Meeting meeting;
  if (visitor.last_sample != 0 && sample.time - visitor.last_sample <= reach_) {
    const u64 gap = sample.run_time - visitor.run_time;
    u64& usual = visitor.usual_gap;
    if (!is_pause(visitor, gap, sample.tick) && gap <= usual * usual_gaps_around_a_burst) {
      const ByteMask conflicts =
          visitor.foreign_writes | (sample.touch.writes ? visitor.foreign_reads : 0);
      const bool ran_on = sample.running_since <= visitor.last_sample;
      const ByteMask sampled = ran_on && gap <= usual * usual_gaps_in_a_window ? conflicts : 0;
      const ByteMask watched = ran_on || visitor.writer_ran_on ? visitor.watched_writes : 0;
      meeting.sampled = sampled != 0;
      meeting.watched = watched != 0;
      meeting.overlapped = ((sampled | watched) & sample.touch.bytes.mask()) != 0;
    }
    // A running mean that the pauses between turns cannot pull up.
    usual = usual == 0 ? gap : (7 * usual + std::min(gap, 2 * usual)) / 8;
  }
  visitor.foreign_reads = visitor.foreign_writes = visitor.watched_writes = 0;
  visitor.writer_ran_on = false;
  visitor.last_sample = sample.time;
  visitor.run_time = sample.run_time;
  return meeting;
}

Meeting MeetingDetector::observe(const Access& access) {
  const Touch& touch = access.touch;
  Visitor& self = visitor_for(touch.thread);
  self.last_seen = access.time;
  self.cpu = touch.cpu;
  reach_ = std::max(reach_, std::clamp(ticks_in_reach * access.tick, least_reach, most_reach));

  Meeting meeting;
  if (!touch.watched) {
    meeting = close_gap(self, access);
    // One burst of hits is one piece of evidence, however many threads it came between.
    meeting.watched = meeting.watched && !std::exchange(burst_has_met_, true);
  } else if (!continues_busy_run(self, access)) {
    return meeting;
  } else if (access.time - last_burst_ > longest_burst) {
    meeting.starts_burst = true;
    last_burst_ = access.time;
    burst_has_met_ = false;
  }

  const ByteMask bytes = touch.bytes.mask();
  for (Visitor& other : visitors_) {
    if (other.cpu == touch.cpu || access.time - other.last_seen > reach_) continue;
    meeting.company = true;
    if (!touch.watched) {
      (touch.writes ? other.foreign_writes : other.foreign_reads) |= bytes;
    } else {
      other.watched_writes |= bytes;
      other.writer_ran_on = other.writer_ran_on || access.running_since <= other.last_sample;
    }
  }
  return meeting;
}

}  // namespace hotline::sharing

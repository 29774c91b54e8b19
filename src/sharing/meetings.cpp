// Two threads on one line need not contend: they may take turns, share a CPU, or inherit memory
// from one another. What marks contention is the order A, B, A within a short window:
//
//   contending    A  B A   B  A B  A   B      B comes between two samples of A, again and again
//   taking turns  A A A A  B B B B  A A A     only across a gap that is long, for A
//
// That is a meeting, provided that A stayed on its CPU meanwhile, B was on another, and one of them
// wrote. The window follows how often A is usually sampled on the line, so it is a millisecond for
// a line that takes all of A's time, and longer for one that takes a few percent.

#include "sharing/meetings.h"

#include <algorithm>

namespace hotline::sharing {
namespace {

constexpr u64 microsecond = 1000;
constexpr u64 longest_window = 10'000 * microsecond;
constexpr u64 usual_gaps_in_a_window = 3;

// A watchpoint catches even the rarest write. Only one that comes this often can cost anything.
constexpr u64 busy_interval = 100 * microsecond;
constexpr u32 quick_hits_when_busy = 2;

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

Meeting MeetingDetector::close_gap(Visitor& visitor, const Access& sample) {
  Meeting meeting;
  if (visitor.last_sample != 0 && visitor.stint == sample.stint) {
    const u64 gap = sample.time - visitor.last_sample;
    u64& usual = visitor.usual_gap;
    if (gap <= std::min(usual * usual_gaps_in_a_window, longest_window)) {
      const ByteMask sampled =
          visitor.foreign_writes | (sample.touch.writes ? visitor.foreign_reads : 0);
      meeting.sampled = sampled != 0;
      meeting.watched = visitor.watched_writes != 0;
      meeting.overlapped = ((sampled | visitor.watched_writes) & sample.touch.bytes.mask()) != 0;
    }
    // A running mean that the pauses between turns cannot pull up.
    usual = usual == 0 ? gap : (7 * usual + std::min(gap, 2 * usual)) / 8;
  }
  visitor.foreign_reads = visitor.foreign_writes = visitor.watched_writes = 0;
  visitor.last_sample = sample.time;
  visitor.stint = sample.stint;
  return meeting;
}

Meeting MeetingDetector::observe(const Access& access) {
  const Touch& touch = access.touch;
  Visitor& self = visitor_for(touch.thread);
  self.last_seen = access.time;
  self.cpu = touch.cpu;

  Meeting meeting;
  ByteMask Visitor::* trace = touch.writes ? &Visitor::foreign_writes : &Visitor::foreign_reads;
  if (touch.watched) {
    if (!continues_busy_run(self, access)) return meeting;
    trace = &Visitor::watched_writes;
  } else {
    meeting = close_gap(self, access);
  }

  const ByteMask bytes = touch.bytes.mask();
  for (Visitor& other : visitors_) {
    if (other.cpu == touch.cpu || access.time - other.last_seen > longest_window) continue;
    other.*trace |= bytes;
    meeting.company = true;
  }

  // One burst of hits is one piece of evidence, however many threads it came between.
  if (meeting.watched) {
    meeting.watched = access.time - last_watched_meeting_ > longest_window;
    if (meeting.watched) last_watched_meeting_ = access.time;
  }
  return meeting;
}

}  // namespace hotline::sharing

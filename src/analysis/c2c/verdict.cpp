// Each sample on a contended line is put down to one cause, by asking why that thread had lost the
// line. It is true sharing if another thread writes the very bytes that it wanted, or reads those
// that it alone writes. It is false sharing if the other threads only wanted other bytes. The
// verdict is the cause of nine samples in ten, and otherwise `mixed`.
//
// Samples are sparse, so "that thread never touches these bytes" takes several to be believed.

#include "analysis/c2c/verdict.h"

#include <algorithm>
#include <map>

namespace hotline::analysis::c2c {
namespace {

using sharing::ByteMask;
using sharing::ByteRange;

constexpr double enough_observations = 8;
constexpr double least_beside_the_top_thread = 3;
constexpr double stray_share = 0.03;
constexpr double least_samples_of_a_cause = 4;

using UsesByThread = std::map<i32, Use>;

double observations(const Use& use) { return use.samples + use.hits; }

void merge(Use& total, const Use& part) {
  total.writes = total.writes || part.writes;
  total.samples += part.samples;
  total.hits += part.hits;
  total.meetings += part.meetings;
  total.overlaps += part.overlaps;
}

// A range of bytes, and all who use any of them.
struct Range {
  ByteMask mask = 0;
  UsesByThread exact;  // The uses of just this range.
  UsesByThread users;
  Use total;
  size_t writers = 0;
  bool shared = false;
};

// Leaves out the thread that merely set the bytes up, or summed them at the end.
void drop_strays(Range& range) {
  const Use top = std::ranges::max_element(range.users, {}, [](const auto& entry) {
                    return entry.second.samples;
                  })->second;
  const double few = stray_share * top.samples;
  std::erase_if(range.users, [&](const auto& entry) {
    const Use& use = entry.second;
    return use.hits == 0 && use.samples < few && (top.writes || use.samples < 2);
  });
}

// Several threads wrote the bytes, but each in its own time, as when a pool's threads swap slots:
// those who met here were on these bytes far less often than chance would have it.
bool is_handed_over(const Range& range, double line_samples) {
  const double by_chance = range.total.meetings * range.total.samples / line_samples / 2;
  return range.writers > 1 && by_chance >= enough_observations &&
         range.total.overlaps < by_chance / 4;
}

std::vector<Range> ranges_of(std::span<const Use> uses) {
  std::map<ByteRange, UsesByThread> by_bytes;
  double line_samples = 0;
  for (const Use& use : uses) {
    merge(by_bytes[use.bytes][use.tid], use);
    line_samples += use.samples;
  }
  std::vector<Range> ranges;
  for (const auto& [bytes, exact] : by_bytes) {
    Range& range = ranges.emplace_back(Range{bytes.mask(), exact});
    for (const auto& [other_bytes, others] : by_bytes) {
      if ((other_bytes.mask() & range.mask) == 0) continue;
      for (const auto& [tid, use] : others) merge(range.users[tid], use);
    }
    drop_strays(range);
    for (const auto& [tid, use] : range.users) {
      merge(range.total, use);
      range.writers += use.writes ? 1 : 0;
    }
    range.shared =
        range.users.size() > 1 && range.writers > 0 && !is_handed_over(range, line_samples);
  }
  return ranges;
}

class Blame {
 public:
  explicit Blame(const std::vector<Range>& ranges) : ranges_(ranges) {
    for (const Range& range : ranges) {
      if (range.writers > 0) written_ |= range.mask;
      for (const auto& [tid, use] : range.exact) {
        if (!range.users.contains(tid)) continue;
        Thread& thread = threads_[tid];
        thread.used |= range.mask;
        merge(thread.total, use);
        if (use.writes && (range.writers == 1 || !range.shared)) sole_writers_.insert(tid);
      }
    }
  }

  bool evidence_is_thin() const {
    double all = 0;
    double top = 0;
    for (const auto& [tid, thread] : threads_) {
      all += observations(thread.total);
      top = std::max(top, observations(thread.total));
    }
    return all < enough_observations || all - top < least_beside_the_top_thread;
  }

  // The part of a thread's samples on a range that is false sharing. Nothing where the bytes do not
  // tell, as for a lock's constant flags.
  std::optional<double> false_part(i32 tid, const Range& range) const {
    const bool writes = range.users.at(tid).writes;
    if (range.shared && range.writers > (writes ? 1 : 0)) return has_outside_writer(tid) ? 0.5 : 0;
    if (writes) {
      // It is the only writer of these bytes. If nobody reads them, it can have lost the line only
      // to other bytes. If somebody does, that is the cause, unless a second thread has bytes of
      // its own to write here: then the line would bounce even without the readers.
      const bool nobody_reads_them = !range.shared;
      const bool has_another_sole_writer = sole_writers_.size() > 1;
      return nobody_reads_them || has_another_sole_writer ? 1 : 0;
    }
    return suffers_from_other_bytes(tid) ? std::optional(1.0) : std::nullopt;
  }

 private:
  struct Thread {
    ByteMask used = 0;
    Use total;
  };

  // Some thread writes the line, and has no byte in common with this one.
  bool has_outside_writer(i32 tid) const {
    const ByteMask used = threads_.at(tid).used;
    return std::ranges::any_of(threads_, [used](const auto& entry) {
      const Thread& other = entry.second;
      return other.total.writes && (other.used & used) == 0 &&
             observations(other.total) >= enough_observations;
    });
  }

  bool suffers_from_other_bytes(i32 tid) const {
    const ByteMask used = threads_.at(tid).used;
    if ((used & written_) == 0) return written_ != 0;
    return std::ranges::any_of(ranges_, [used](const Range& range) {
      return range.writers > 0 && !range.shared && (range.mask & used) == 0 &&
             observations(range.total) >= enough_observations;
    });
  }

  const std::vector<Range>& ranges_;
  std::map<i32, Thread> threads_;
  std::set<i32> sole_writers_;  // The threads that have bytes which they alone write.
  ByteMask written_ = 0;
};

}  // namespace

Judgement judge(std::span<const Use> uses) {
  const std::vector<Range> ranges = ranges_of(uses);
  const Blame blame(ranges);
  Judgement judgement;
  double false_samples = 0;
  double true_samples = 0;
  for (const Range& range : ranges) {
    if (range.shared) judgement.truly_shared |= range.mask;
    for (const auto& [tid, use] : range.exact) {
      if (const auto part =
              range.users.contains(tid) ? blame.false_part(tid, range) : std::nullopt) {
        false_samples += use.samples * *part;
        true_samples += use.samples * (1 - *part);
      }
    }
  }
  const double all = false_samples + true_samples;
  if (all == 0 || blame.evidence_is_thin()) return judgement;

  const double least = std::max(least_share_of_a_cause * all, least_samples_of_a_cause);
  if (std::min(false_samples, true_samples) >= least) {
    judgement.verdict = Verdict::mixed;
    judgement.false_share = false_samples / all;
  } else if (false_samples > true_samples) {
    judgement.verdict = Verdict::false_sharing;
    judgement.false_share = 1;
  } else {
    judgement.verdict = Verdict::true_sharing;
  }
  return judgement;
}

}  // namespace hotline::analysis::c2c

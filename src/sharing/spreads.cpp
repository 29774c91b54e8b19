// When an array is dealt out to threads in turn, every line of it is contended, and none is sampled
// often enough to show that. So the evidence is gathered by instruction. Wherever two threads were
// sampled on one line, it asks whether they were on the same bytes:
//
//   falsely shared     never, though each thread does come back to its own
//   one shared table   as often as chance has it
//   private blocks     two threads are not found on one line at all
//
// The threads must also be in that code at the same time, and the lines few enough to stay cached.

#include "sharing/spreads.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/disjoint_sets.h"
#include "base/flat_map.h"
#include "sharing/encounters.h"
#include "sharing/meetings.h"

namespace hotline::sharing {
namespace {

using Kind = Encounter::Kind;
using Instructions = FlatSet<profile::Frame>;
using Encounters = std::vector<Encounter>;
using Visits = std::vector<const Visit*>;

constexpr size_t longest_stretch = 1 << 15;
constexpr size_t least_lines_shared = 12;
// Chance then gives as few overlaps as are allowed about once in ten thousand times.
constexpr double least_overlaps_by_chance = 12;
constexpr double most_of_those_seen = 0.125;
constexpr double least_meeting_share = 0.25;
// Past 16 MB, a line has left the cache before the other thread wants it.
constexpr double most_cached_lines = 1 << 18;
// A serial phase may read what all threads wrote. Its instructions are left out, if they are few.
constexpr int most_instructions_dropped = 3;
constexpr double least_share_kept = 0.75;
// Goroutines and pools hand work from thread to thread, but seldom this quickly.
constexpr u64 short_time = 10'000'000;
constexpr double faded_weight = 0.05;

const profile::Frame& code_of(const Visit* visit) { return visit->access.touch.code; }

// The sets of instructions that are linked by using different bytes of one line.
std::vector<Instructions> linked_instructions(const Encounters& encounters) {
  FlatMap<profile::Frame, size_t> numbers;
  const auto number_of = [&](const Visit* visit) {
    return numbers.try_emplace(code_of(visit), numbers.size()).first->second;
  };
  DisjointSets links(2 * encounters.size());
  for (const auto& [earlier, later, kind] : encounters) {
    if (kind == Kind::apart) links.join(number_of(earlier), number_of(later));
  }
  std::vector<Instructions> sets(numbers.size());
  for (const auto& [code, number] : numbers) sets[links.leader_of(number)].insert(code);
  return sets;
}

double count_of(const Encounters& encounters, Kind kind) {
  return static_cast<double>(std::ranges::count(encounters, kind, &Encounter::kind));
}

// How often two visits of one thread are to the same place in their lines.
double chance_of_overlap(const Visits& visits) {
  FlatMap<u32, const Visit*> latest;
  double overlaps = 0;
  for (const Visit* visit : visits) {
    const Visit* earlier = std::exchange(latest[visit->access.touch.thread], visit);
    if (earlier != nullptr && (earlier->used & visit->used) != 0) ++overlaps;
  }
  return overlaps / static_cast<double>(visits.size());
}

bool run_side_by_side(const Visits& visits) {
  MeetingDetector detector;
  const auto meets = [&](const Visit* visit) { return detector.observe(visit->access).sampled; };
  return static_cast<double>(std::ranges::count_if(visits, meets)) >=
         least_meeting_share * static_cast<double>(visits.size());
}

// The number of lines from which so many samples would draw so many different ones.
double lines_behind(const Visits& visits) {
  FlatSet<LineId> lines;
  for (const Visit* visit : visits) lines.insert(visit->access.line);
  const auto seen = static_cast<double>(lines.size());
  double all = seen;
  while (all <= 2 * most_cached_lines &&
         -all * std::expm1(-static_cast<double>(visits.size()) / all) < seen - 0.5) {
    all *= 1.02;
  }
  return all;
}

double lines_spanned(const Encounters& encounters) {
  std::vector<u64> starts;
  for (const Encounter& encounter : encounters)
    starts.push_back(encounter.later->access.line.start);
  const auto [first, last] = std::ranges::minmax(starts);
  return static_cast<double>(last - first) / line_bytes;
}

// If all its lines were shared, a visit would find another thread's this often.
double chance_of_stranger(const Visits& visits) {
  FlatMap<u32, double> shares;
  for (const Visit* visit : visits) {
    shares[visit->access.touch.thread] += 1 / static_cast<double>(visits.size());
  }
  double chance = 1;
  for (const auto& [thread, share] : shares) chance -= share * share;
  return chance;
}

// The line that shows most: in a sweep, with the other thread's visit moved on to it.
Line example_among(const Encounters& encounters) {
  std::map<LineId, Visits> by_line;
  for (const auto& [earlier, later, kind] : encounters) {
    if (kind == Kind::overlap || earlier == later) continue;
    Visits& visits = by_line[later->access.line];
    for (const Visit* visit : {later, earlier}) {
      if (std::ranges::count(visits, visit) == 0) visits.push_back(visit);
    }
  }
  const auto merit_of = [](const auto& entry) {
    ByteMask written = 0;
    ByteMask shared = 0;
    FlatMap<u32, ByteMask> used;
    for (const Visit* visit : entry.second) {
      used[visit->access.touch.thread] |= visit->access.touch.bytes.mask();
      if (visit->access.touch.writes) written |= visit->access.touch.bytes.mask();
    }
    ByteMask all = 0;
    for (const auto& [thread, bytes] : used) shared |= std::exchange(all, all | bytes) & bytes;
    return std::tuple(used.size() > 1, written != 0, (shared & written) == 0, entry.second.size());
  };
  const Visits& visits = std::ranges::max_element(by_line, {}, merit_of)->second;
  const Visit& first = *visits.front();
  Line line{.id = first.access.line, .address = first.line_address, .anchor = first.anchor};
  for (const Visit* visit : visits) {
    const Access& access = visit->access;
    auto row = std::ranges::find(line.rows, access.touch, &Row::touch);
    if (row == line.rows.end()) {
      row = line.rows.insert(row, {access.touch, access.code_address, access.witness});
    }
    row->count += 1;
  }
  return line;
}

// One set of linked instructions, and the evidence on it.
class Suspicion {
 public:
  Suspicion(Instructions instructions, Encounters encounters, std::span<const Visit> visits)
      : instructions_(std::move(instructions)), encounters_(std::move(encounters)) {
    for (const Visit& visit : visits) visits_.push_back(&visit);
    keep_own();
  }

  std::optional<Spread> judge(bool in_sweeps) {
    const double at_first = strangers();
    for (int dropped = 0; !keeps_apart(); ++dropped) {
      if (dropped == most_instructions_dropped || count_of(encounters_, Kind::overlap) == 0)
        return {};
      drop_most_overlapping();
      if (strangers() < least_share_kept * at_first) return std::nullopt;
    }
    const double lines = in_sweeps ? lines_spanned(encounters_) : lines_behind(visits_);
    // Random visits look like a sweep now and then.
    const bool only_misses =
        in_sweeps ? 2 * encounters_.size() < visits_.size() : lines > most_cached_lines;
    if (only_misses || !run_side_by_side(visits_)) return std::nullopt;

    const double shared = in_sweeps ? 1 : share_on_shared_lines();
    // A store's wait is also paid by the access after it, which may be to a private line.
    const double share = 1 - (1 - shared) * (1 - shared);
    Spread spread{.lines = std::max<double>(lines * shared, least_lines_shared),
                  .example = example_among(encounters_)};
    for (const Visit* visit : visits_) spread.weights[code_of(visit)] += visit->weight * share;
    return spread;
  }

 private:
  double strangers() const {
    return count_of(encounters_, Kind::apart) + count_of(encounters_, Kind::overlap);
  }

  double share_on_shared_lines() const {
    const double found = strangers() / static_cast<double>(encounters_.size());
    return std::min(1.0, found / chance_of_stranger(visits_));
  }

  void keep_own() {
    const auto is_other = [&](const Visit* visit) {
      return !instructions_.contains(code_of(visit));
    };
    std::erase_if(visits_, is_other);
    std::erase_if(encounters_, [&](const Encounter& encounter) {
      return is_other(encounter.earlier) || is_other(encounter.later);
    });
  }

  bool keeps_apart() const {
    FlatSet<LineId> lines;
    for (const Encounter& encounter : encounters_) {
      if (encounter.kind == Kind::apart) lines.insert(encounter.later->access.line);
    }
    if (lines.size() < least_lines_shared) return false;
    const double by_chance = strangers() * chance_of_overlap(visits_);
    return by_chance >= least_overlaps_by_chance &&
           count_of(encounters_, Kind::overlap) <= most_of_those_seen * by_chance;
  }

  // The one whose encounters are most often overlaps.
  void drop_most_overlapping() {
    FlatMap<profile::Frame, std::pair<double, double>> tallies;
    for (const auto& [earlier, later, kind] : encounters_) {
      for (const Visit* visit : {earlier, later}) {
        auto& [overlaps, all] = tallies[code_of(visit)];
        overlaps += kind == Kind::overlap ? 1 : 0;
        all += kind != Kind::harmless ? 1 : 0;
      }
    }
    const auto rate_of = [](const auto& entry) {
      const auto [overlaps, all] = entry.second;
      return std::pair(overlaps / (all + least_overlaps_by_chance), entry.first.offset);
    };
    instructions_.erase(std::ranges::max_element(tallies, {}, rate_of)->first);
    keep_own();
  }

  Instructions instructions_;
  Encounters encounters_;
  Visits visits_;
};

bool have_code_in_common(const Spread& one, const Spread& other) {
  return std::ranges::any_of(
      one.weights, [&](const auto& entry) { return other.weights.contains(entry.first); });
}

void add_spreads(std::vector<Spread>& spreads, const Encounters& encounters,
                 std::span<const Visit> visits, bool in_sweeps) {
  FlatMap<profile::Frame, size_t> apart;
  for (const Encounter& encounter : encounters) {
    if (encounter.kind == Kind::apart) ++apart[code_of(encounter.later)];
  }
  for (Instructions& instructions : linked_instructions(encounters)) {
    size_t evidence = 0;
    for (const profile::Frame& code : instructions) evidence += apart[code];
    if (evidence < least_lines_shared) continue;
    std::optional<Spread> spread =
        Suspicion(std::move(instructions), encounters, visits).judge(in_sweeps);
    const auto is_same = [&](const Spread& known) { return have_code_in_common(*spread, known); };
    if (spread && std::ranges::none_of(spreads, is_same)) spreads.push_back(*std::move(spread));
  }
}

std::vector<Spread> merged(std::vector<Spread> all, std::vector<Spread> more) {
  for (Spread& spread : more) {
    const auto known = std::ranges::find_if(
        all, [&](const Spread& other) { return have_code_in_common(spread, other); });
    if (known == all.end()) {
      all.push_back(std::move(spread));
      continue;
    }
    for (const auto& [code, weight] : spread.weights) known->weights[code] += weight;
    known->lines = std::max(known->lines, spread.lines);
  }
  return all;
}

}  // namespace

std::vector<Spread> find_spreads(std::span<const Visit> visits) {
  std::vector<Spread> spreads;
  Encounters encounters = sampled_encounters(visits);
  add_spreads(spreads, encounters, visits, false);
  std::erase_if(encounters, [](const Encounter& encounter) {
    return encounter.later->access.time - encounter.earlier->access.time > short_time;
  });
  add_spreads(spreads, encounters, visits, false);
  add_spreads(spreads, encounters_in_sweeps(visits), visits, true);
  return spreads;
}

void SpreadFinder::add(Visit visit) {
  stretch_.push_back(std::move(visit));
  if (stretch_.size() < longest_stretch) return;
  earlier_ = spreads();
  // The latest stay as evidence, but their time has been counted.
  stretch_.erase(stretch_.begin(), stretch_.end() - longest_stretch / 8);
  for (Visit& kept : stretch_) kept.weight = 0;
}

void SpreadFinder::decay(double factor) {
  for (Visit& visit : stretch_) visit.weight *= factor;
  std::erase_if(stretch_, [](const Visit& visit) {
    return visit.weight < faded_weight * visit.access.weight;
  });
  for (Spread& spread : earlier_) {
    for (auto& [code, weight] : spread.weights) weight *= factor;
  }
  std::erase_if(earlier_, [](const Spread& spread) { return spread.weight() < 1; });
}

std::vector<Spread> SpreadFinder::spreads() const {
  return merged(earlier_, find_spreads(stretch_));
}

void SpreadFinder::for_each_touch(const std::function<void(Touch&)>& visit) {
  for (Visit& recent : stretch_) visit(recent.access.touch);
  for (Spread& spread : earlier_) {
    for (Row& row : spread.example.rows) visit(row.touch);
  }
}

}  // namespace hotline::sharing

#include "analysis/diff/line_alignment.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/flat_map.h"

namespace hotline::analysis {
namespace {

// Each old line is tried against so many new ones on either side of where it is expected.
constexpr std::ptrdiff_t farthest_tried = 64;

constexpr double cost_of_an_edit = 1.5;
// Only enough to prefer the lines' own numbers, all else being equal.
constexpr double cost_of_having_moved = 0.25;

// A sequence of pairs that is the best to end in its last.
struct Alignment {
  double score = 0;
  std::ptrdiff_t last = -1;  // Indexes the pairs; negative if there is none.
};

struct LinePair {
  u32 old_line;
  u32 new_line;
  std::ptrdiff_t previous;
};

double score_of_sizes(double one, double other) {
  return one == other ? 2 : 0.5 + 0.5 * std::min(one, other) / std::max(one, other);
}

void keep_better(Alignment& best, const Alignment& other) {
  if (other.score > best.score) best = other;
}

}  // namespace

std::map<u32, u32> align_lines(const LineSizes& before, const LineSizes& after) {
  const std::vector<std::pair<u32, u32>> new_lines(after.begin(), after.end());
  std::vector<LinePair> pairs;
  FlatMap<i64, Alignment> by_distance;
  std::vector<Alignment> by_new_line(new_lines.size());  // Of the old lines before this one.
  Alignment best;
  std::ptrdiff_t rank = 0;
  for (const auto& [old_line, old_size] : before) {
    const std::ptrdiff_t expected = rank++ * std::ssize(after) / std::ssize(before);
    const std::ptrdiff_t end = std::min(expected + farthest_tried, std::ssize(after));
    Alignment above;  // The best that ends above the new line.
    for (auto index = std::max<std::ptrdiff_t>(expected - farthest_tried, 0); index < end;
         ++index) {
      const auto [new_line, new_size] = new_lines[index];
      const i64 distance = i64{new_line} - old_line;
      Alignment start{distance == 0 ? 0 : -cost_of_having_moved};
      keep_better(start, {above.score - cost_of_an_edit, above.last});
      if (by_distance.contains(distance)) keep_better(start, by_distance[distance]);

      const Alignment extended{start.score + score_of_sizes(old_size, new_size), std::ssize(pairs)};
      pairs.push_back({old_line, new_line, start.last});
      by_distance[distance] = extended;
      keep_better(above, by_new_line[index]);
      keep_better(by_new_line[index], extended);
      keep_better(best, extended);
    }
  }
  std::map<u32, u32> moves;
  for (std::ptrdiff_t index = best.last; index >= 0; index = pairs[index].previous) {
    moves[pairs[index].old_line] = pairs[index].new_line;
  }
  return moves;
}

}  // namespace hotline::analysis

#include "export/html/flame_data.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/flat_map.h"
#include "base/hash.h"
#include "export/numbering.h"

namespace hotline::exports {
namespace {

constexpr i64 no_function = -1;

void add_cost(FlameCost& sum, const FlameCost& cost) {
  sum[0] += cost[0];
  sum[1] += cost[1];
}

// The widest boxes, which are a tree. Most boxes of a deep recording have one sample, so ties are
// broken, evenly across the graph, and in such a way that a chain stays or goes as a whole.
std::vector<bool> widest_boxes(const FlameTree& tree, size_t most) {
  const size_t count = tree.parents.size();
  std::vector<bool> kept(count, true);
  if (count <= most) return kept;
  std::vector<double> ranks = tree.widths;
  for (u32 box = 1; box < count; ++box) {
    const u32 parent = tree.parents[box];
    const double tie_breaker = 1 - std::ldexp(static_cast<double>(hash_of(box, 0)), -64 - 20);
    ranks[box] = tree.widths[box] == tree.widths[parent]
                     ? ranks[parent]
                     : std::min(ranks[parent], tree.widths[box] * tie_breaker);
  }
  std::vector<double> sorted = ranks;
  std::ranges::nth_element(sorted, sorted.begin() + most, std::greater());
  for (u32 box = 1; box < count; ++box) kept[box] = ranks[box] > sorted[most];
  return kept;
}

// Takes boxes depth first. A box joins the run of its parent if that has nothing else to tell.
class RunWriter {
 public:
  // Returns the box's number.
  u32 add(u32 depth, i64 name, const BoxFigures& figures) {
    names_.push_back(name);
    const bool continues = !runs_.empty() && runs_.back().can_take(depth, figures);
    if (!continues) runs_.push_back({.depth = depth});
    ++runs_.back().length;
    runs_.back().last = figures;
    return names_.size() - 1;
  }

  // Most runs have one sample, so few have figures that no other has.
  Json columns() const {
    Numbering<std::array<u64, 5>> distinct_figures;
    std::vector<u32> depths, lengths, figures;
    for (const auto& [depth, length, last] : runs_) {
      depths.push_back(depth);
      lengths.push_back(length);
      figures.push_back(distinct_figures(
          {last.total[0], last.total[1], last.self[0], last.self[1], last.verdicts}));
    }
    return {{"name", names_},
            {"depth", depths},
            {"length", lengths},
            {"figures", figures},
            {"distinctFigures", distinct_figures.keys()}};
  }

 private:
  struct Run {
    u32 depth = 0;
    u32 length = 0;
    BoxFigures last;

    bool can_take(u32 next_depth, const BoxFigures& next) const {
      return next_depth == depth + length && next.total == last.total &&
             next.verdicts == last.verdicts && last.self == FlameCost{};
    }
  };

  std::vector<i64> names_;
  std::vector<Run> runs_;
};

// What is left out on one box.
struct Gap {
  FlameCost total{};
  std::map<u32, FlameCost> tops;  // By name.
  u32 page_box = 0;
  FlatMap<u32, u32> page_boxes_of_tops;
};

// By the box that each stands on.
FlatMap<u32, Gap> find_gaps(const FlameTree& tree, const std::vector<bool>& kept) {
  FlatMap<u32, Gap> gaps;
  std::vector<u32> last_kept(kept.size());
  for (u32 box = 1; box < kept.size(); ++box) {
    last_kept[box] = kept[box] ? box : last_kept[tree.parents[box]];
    if (kept[box]) continue;
    const BoxFigures figures = tree.figures(box);
    Gap& gap = gaps[last_kept[box]];
    if (kept[tree.parents[box]]) add_cost(gap.total, figures.total);
    if (figures.self != FlameCost{} && tree.is_listed(box)) {
      add_cost(gap.tops[tree.name(box)], figures.self);
    }
  }
  return gaps;
}

// A box with no cost of its own has stacks ending in it only if it is inlined in its parent.
void place_boxes_left_out(const FlameTree& tree, const std::vector<bool>& kept,
                          const FlatMap<u32, Gap>& gaps, std::vector<u32>& page_boxes) {
  std::vector<u32> last_kept(kept.size());
  for (u32 box = 1; box < kept.size(); ++box) {
    last_kept[box] = kept[box] ? box : last_kept[tree.parents[box]];
    if (kept[box]) continue;
    const Gap& gap = gaps.at(last_kept[box]);
    if (tree.figures(box).self == FlameCost{}) {
      page_boxes[box] = page_boxes[tree.parents[box]];
    } else {
      page_boxes[box] =
          tree.is_listed(box) ? gap.page_boxes_of_tops.at(tree.name(box)) : gap.page_box;
    }
  }
}

}  // namespace

Json flame_data(const FlameTree& tree, size_t most_boxes, std::vector<u32>* page_boxes) {
  const std::vector<bool> kept = widest_boxes(tree, most_boxes);
  FlatMap<u32, Gap> gaps = find_gaps(tree, kept);
  // Each list runs from the last child to the first, and ends in the root's number.
  std::vector<u32> last_child(kept.size());
  std::vector<u32> earlier_sibling(kept.size());
  for (u32 box = 1; box < kept.size(); ++box) {
    if (kept[box]) earlier_sibling[box] = std::exchange(last_child[tree.parents[box]], box);
  }

  struct Step {
    u32 box;
    u32 depth;
    bool is_its_gap = false;
  };
  RunWriter writer;
  std::vector<u32> numbers(kept.size());
  for (std::vector<Step> waiting{{0, 0}}; !waiting.empty();) {
    const auto [box, depth, is_its_gap] = waiting.back();
    waiting.pop_back();
    if (is_its_gap) {
      Gap& gap = gaps[box];
      gap.page_box = writer.add(depth, no_function, {.total = gap.total});
      for (const auto& [name, cost] : gap.tops) {
        gap.page_boxes_of_tops[name] = writer.add(depth + 1, name, {cost, cost});
      }
      continue;
    }
    const BoxFigures figures = tree.figures(box);
    numbers[box] = writer.add(depth, box == 0 ? no_function : i64{tree.name(box)}, figures);
    if (figures.dropped != FlameCost{}) add_cost(gaps[box].total, figures.dropped);
    if (gaps.contains(box)) waiting.push_back({box, depth + 1, true});
    for (u32 child = last_child[box]; child != 0; child = earlier_sibling[child]) {
      waiting.push_back({child, depth + 1});
    }
  }
  if (page_boxes != nullptr) {
    place_boxes_left_out(tree, kept, gaps, numbers);
    *page_boxes = std::move(numbers);
  }
  Json flame = writer.columns();
  flame["hasGaps"] = !gaps.empty();
  return flame;
}

}  // namespace hotline::exports

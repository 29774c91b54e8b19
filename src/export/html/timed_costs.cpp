#include "export/html/timed_costs.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "export/html/page.h"

namespace hotline::exports {
namespace {

constexpr u64 narrowest_bucket = 1'000'000;
constexpr u64 most_buckets = 400'000;
constexpr u64 fewest_buckets = 400;

// Five bits to a character, the lowest first. The second half of the digits says that more follow.
void pack_number(std::string& text, u64 number) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  for (; number >= 32; number /= 32) text += digits[32 + number % 32];
  text += digits[number];
}

// 1, 2, 5, 10 ms and so on, unless the times are coarse already.
u64 wider_bucket(u64 width, u64 grain) {
  u64 leading = width;
  while (leading % 10 == 0) leading /= 10;
  return grain == 1 && leading == 2 ? width / 2 * 5 : width * 2;
}

class CostPacker {
 public:
  // Of each `step` samples, one is kept.
  CostPacker(const TimedCosts& timed, std::span<const u32> page_boxes, u64 width, u64 step)
      : width_(width), origin_(timed.span.first - timed.span.first % width) {
    double through_step = 0;
    for (TimedCost cost : timed.costs) {
      if (step > 1 && !draw(cost.weight, through_step, static_cast<double>(step))) continue;
      cost.box = page_boxes[cost.box];
      add(cost);
    }
    pack_buckets();
  }

  size_t bytes() const { return buckets_.size() + stretches_.size(); }

  Json data(u64 last_time) const {
    constexpr u64 second = 1'000'000'000;
    return {{"origin", {origin_ / second, origin_ % second}},
            {"width", width_},
            {"buckets", (last_time - origin_) / width_ + 1},
            {"usualPeriod", usual_period_},
            {"packedBuckets", buckets_},
            {"packedStretches", stretches_}};
  }

 private:
  static bool draw(profile::Weight& weight, double& through_step, double step) {
    through_step += weight.samples;
    const double drawn = std::floor(through_step / step) * step;
    through_step -= drawn;
    if (drawn > 0) weight = {drawn, weight.period * drawn / weight.samples};
    return drawn > 0;
  }

  void add(TimedCost cost) {
    cost.time -= origin_;
    const u64 period = whole_number(cost.weight.period);
    if (cost.is_stretch && period > cost.time % width_) {
      for (const u64 number : {cost.time, period, u64{cost.track}, u64{cost.box},
                               whole_number(std::round(cost.weight.samples))}) {
        pack_number(stretches_, number);
      }
      return;
    }
    cost.time /= width_;
    costs_.push_back(cost);
  }

  // The period that most samples have, if there is one.
  void find_usual_period() {
    size_t lead = 0;
    for (const TimedCost& cost : costs_) {
      const u64 period = whole_number(cost.weight.period / std::max(cost.weight.samples, 1.0));
      if (lead == 0) usual_period_ = period;
      lead = period == usual_period_ ? lead + 1 : lead - 1;
    }
  }

  void pack_buckets() {
    find_usual_period();
    std::ranges::sort(costs_, {}, [](const TimedCost& cost) {
      return std::tuple(cost.time, cost.track, cost.box);
    });
    u64 bucket = 0;
    for (auto first = costs_.begin(); first != costs_.end();) {
      const auto end = std::find_if(first, costs_.end(), [&](const TimedCost& cost) {
        return cost.time != first->time || cost.track != first->track;
      });
      pack_number(buckets_, first->time - std::exchange(bucket, first->time));
      pack_number(buckets_, first->track);
      pack_boxes({first, end});
      first = end;
    }
  }

  void pack_boxes(std::span<const TimedCost> costs) {
    u32 box = 0;
    for (size_t index = 0; index < costs.size();) {
      const u64 advance = costs[index].box - box;
      box = costs[index].box;
      profile::Weight weight;
      for (; index < costs.size() && costs[index].box == box; ++index) {
        weight += costs[index].weight;
      }
      const u64 samples = whole_number(std::round(weight.samples));
      const u64 period = whole_number(weight.period);
      const bool has_own_period = period != samples * usual_period_;
      const bool has_weight = samples != 1 || has_own_period;
      pack_number(buckets_, 4 * advance + (has_weight ? 2 : 0) + (index == costs.size() ? 1 : 0));
      if (has_weight) pack_number(buckets_, 2 * samples + (has_own_period ? 1 : 0));
      if (has_own_period) pack_number(buckets_, period);
    }
  }

  u64 width_;
  u64 origin_;
  u64 usual_period_ = 0;
  std::vector<TimedCost> costs_;  // Their times are numbers of buckets.
  std::string buckets_;
  std::string stretches_;
};

}  // namespace

Json timed_cost_data(const TimedCosts& timed, std::span<const u32> page_boxes, size_t most_bytes) {
  u64 width = timed.grain == 1 ? narrowest_bucket : timed.grain;
  while (timed.span.length() / width > most_buckets) width = wider_bucket(width, timed.grain);
  for (u64 step = 1;;) {
    const CostPacker packer(timed, page_boxes, width, step);
    if (packer.bytes() <= most_bytes) {
      Json data = packer.data(timed.span.last);
      data["isEstimate"] = timed.is_estimate || step > 1;
      return data;
    }
    if (timed.span.length() / width > fewest_buckets) {
      width = wider_bucket(width, timed.grain);
    } else {
      step *= 2;
    }
  }
}

}  // namespace hotline::exports

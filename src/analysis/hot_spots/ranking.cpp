#include "analysis/hot_spots/ranking.h"

#include <algorithm>
#include <compare>
#include <functional>
#include <span>
#include <tuple>
#include <utility>

#include "base/file.h"

namespace hotline::analysis {
namespace {

// The order of rows, by the keys of their query.
class RowOrder {
 public:
  explicit RowOrder(const HotSpots& spots) : keys_(spots.query.keys), labels_(keys_.size()) {
    for (size_t position = 0; position < keys_.size(); ++position) {
      const Key& key = key_of(keys_[position]);
      if (key.scope != Key::Scope::code || key.label == nullptr) continue;
      labels_[position].reserve(spots.places.size());
      for (const Place& place : spots.places) {
        labels_[position].push_back(key.label({.code = &place.code}));
      }
    }
  }

  std::partial_ordering compare(const HotSpot& left, const HotSpot& right, Field field) const;

  auto by(std::span<const Field> fields) const {
    return [this, fields](const HotSpot& left, const HotSpot& right) {
      for (const Field field : fields) {
        if (const auto order = compare(left, right, field); order != 0) return order < 0;
      }
      return false;
    };
  }

 private:
  std::partial_ordering compare_by_key(const HotSpot& left, const HotSpot& right,
                                       size_t position) const {
    const Key& key = key_of(keys_[position]);
    if (key.scope == Key::Scope::code ? left.place == right.place : left.task == right.task)
      return std::partial_ordering::equivalent;
    if (const std::vector<std::string>& labels = labels_[position]; !labels.empty()) {
      const auto order = labels[left.place->number] <=> labels[right.place->number];
      if (order != 0) return order;
    }
    const KeyValue one = key.value(left.source());
    const KeyValue other = key.value(right.source());
    return std::tie(one.text, one.numbers) <=> std::tie(other.text, other.numbers);
  }

  const Fields& keys_;
  // For each key of code that makes labels of its own: that of each place.
  std::vector<std::vector<std::string>> labels_;
};

double measure_of(const Cost& cost, Field measure) {
  if (measure == Field::children) return cost.children.period;
  return measure == Field::sample ? cost.self.samples : cost.self.period;
}

std::partial_ordering RowOrder::compare(const HotSpot& left, const HotSpot& right,
                                        Field field) const {
  if (is_key(field)) {
    const size_t position = std::ranges::find(keys_, field) - keys_.begin();
    return position < keys_.size() ? compare_by_key(left, right, position)
                                   : std::partial_ordering::equivalent;
  }
  for (size_t event = 0; event < left.costs.size(); ++event) {
    const auto order =
        measure_of(right.costs[event], field) <=> measure_of(left.costs[event], field);
    if (order != 0) return order;
  }
  if (field == Field::children) return left.call_depth <=> right.call_depth;
  return std::partial_ordering::equivalent;
}

u64 id_of_row(const HotSpot& row, std::span<const Field> keys) {
  u64 id = 0;
  for (const Field key : keys.first(row.keys)) {
    id = hash_of(id, key, hash_value(key_of(key).value(row.source())));
  }
  return id;
}

bool is_under_limits(const HotSpots& spots, const HotSpot& row) {
  double samples = 0;
  for (const Cost& cost : row.costs) samples += std::max(cost.self.samples, cost.children.samples);
  return spots.percent(row) < spots.query.least_percent || samples < spots.query.least_samples;
}

// `leaves` agree in their first `level` keys, and are sorted by the rest.
void append_levels(const HotSpots& spots, const RowOrder& ranks, std::span<const HotSpot> leaves,
                   size_t level, std::vector<HotSpot>& rows) {
  const Fields& keys = spots.query.keys;
  std::vector<std::pair<HotSpot, std::span<const HotSpot>>> branches;
  while (!leaves.empty()) {
    HotSpot sum = leaves.front();
    size_t size = 1;
    for (; size < leaves.size() && ranks.compare(sum, leaves[size], keys[level]) == 0; ++size) {
      for (size_t event = 0; event < sum.costs.size(); ++event) {
        sum.costs[event] += leaves[size].costs[event];
      }
    }
    sum.keys = level + 1;
    if (sum.keys < keys.size()) sum.graph_row.reset();
    if (!is_under_limits(spots, sum)) branches.emplace_back(std::move(sum), leaves.first(size));
    leaves = leaves.subspan(size);
  }
  const Field order[] = {Field::overhead, keys[level]};
  std::sort(branches.begin(), branches.end(), [&](const auto& left, const auto& right) {
    return ranks.by(order)(left.first, right.first);
  });
  for (auto& [sum, members] : branches) {
    rows.push_back(std::move(sum));
    if (level + 1 < keys.size()) append_levels(spots, ranks, members, level + 1, rows);
  }
}

}  // namespace

void rank_rows(HotSpots& spots) {
  const HotSpotQuery& query = spots.query;
  std::vector<HotSpot>& rows = spots.rows;
  const RowOrder ranks(spots);
  if (query.hierarchy && !query.keys.empty()) {
    std::vector<HotSpot> leaves = std::exchange(rows, {});
    std::sort(leaves.begin(), leaves.end(), ranks.by(query.keys));
    append_levels(spots, ranks, leaves, 0, rows);
  } else {
    Fields order = query.order;
    if (order.empty()) order = {Field::children, Field::overhead};
    if (query.order.empty() && !query.ranks_by_children()) std::ranges::reverse(order);
    order.insert(order.end(), query.keys.begin(), query.keys.end());
    std::erase_if(rows, [&](const HotSpot& row) { return is_under_limits(spots, row); });
    std::sort(rows.begin(), rows.end(), ranks.by(order));
  }
  if (query.most_rows > 0 && rows.size() > query.most_rows) rows.resize(query.most_rows);
  for (HotSpot& row : rows) row.id = id_of_row(row, query.keys);
}

}  // namespace hotline::analysis

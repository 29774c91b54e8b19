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

// Calls `use` with a function from a row to what `key` tells rows apart by.
template <typename Use>
auto with_key_value(Field key, const Use& use) {
  using Text = std::string_view;
  switch (key) {
    case Field::comm:
      return use([](const HotSpot& row) { return row.task->comm; });
    case Field::pid:
    case Field::tid:
      return use([](const HotSpot& row) { return std::pair(row.task->tid, row.task->recording); });
    case Field::tgid:
      return use([](const HotSpot& row) { return std::pair(row.task->pid, row.task->recording); });
    case Field::cpu:
      return use([](const HotSpot& row) { return row.task->cpu; });
    case Field::dso:
      return use([](const HotSpot& row) { return Text(row.place->code.module->name()); });
    case Field::srcline:
      return use([](const HotSpot& row) { return Text(row.place->line); });
    case Field::srcfile:
      return use([](const HotSpot& row) { return row.place->code.file_name; });
    default:
      return use([](const HotSpot& row) {
        const NamedFrame& code = row.place->code;
        const u64 start = code.symbol && !code.inlined ? code.symbol->start.value : 0;
        return std::tuple(Text(row.place->function), code.identity().module, start,
                          code.frame.mode);
      });
  }
}

double measure_of(const Cost& cost, Field measure) {
  if (measure == Field::children) return cost.children.period;
  return measure == Field::sample ? cost.self.samples : cost.self.period;
}

std::partial_ordering compare_rows(const HotSpot& left, const HotSpot& right, Field field) {
  if (is_key(field)) {
    return with_key_value(
        field, [&](auto value) -> std::partial_ordering { return value(left) <=> value(right); });
  }
  for (size_t event = 0; event < left.costs.size(); ++event) {
    const auto order =
        measure_of(right.costs[event], field) <=> measure_of(left.costs[event], field);
    if (order != 0) return order;
  }
  if (field == Field::children) return left.call_depth <=> right.call_depth;
  return std::partial_ordering::equivalent;
}

auto ordered_by(std::span<const Field> fields) {
  return [fields](const HotSpot& left, const HotSpot& right) {
    for (const Field field : fields) {
      if (const auto order = compare_rows(left, right, field); order != 0) return order < 0;
    }
    return false;
  };
}

u64 id_of_row(const HotSpot& row, std::span<const Field> keys) {
  u64 id = 0;
  for (const Field key : keys.first(row.keys)) {
    const size_t part = with_key_value(
        key, [&](auto value) { return boost::hash<decltype(value(row))>()(value(row)); });
    id = hash_of(id, key, part);
  }
  return id;
}

bool is_under_limits(const HotSpots& spots, const HotSpot& row) {
  double samples = 0;
  for (const Cost& cost : row.costs) samples += std::max(cost.self.samples, cost.children.samples);
  return spots.percent(row) < spots.query.least_percent || samples < spots.query.least_samples;
}

// `leaves` agree in their first `level` keys, and are sorted by the rest.
void append_levels(const HotSpots& spots, std::span<const HotSpot> leaves, size_t level,
                   std::vector<HotSpot>& rows) {
  const Fields& keys = spots.query.keys;
  std::vector<std::pair<HotSpot, std::span<const HotSpot>>> branches;
  while (!leaves.empty()) {
    HotSpot sum = leaves.front();
    size_t size = 1;
    for (; size < leaves.size() && compare_rows(sum, leaves[size], keys[level]) == 0; ++size) {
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
    return ordered_by(order)(left.first, right.first);
  });
  for (auto& [sum, members] : branches) {
    rows.push_back(std::move(sum));
    if (level + 1 < keys.size()) append_levels(spots, members, level + 1, rows);
  }
}

}  // namespace

void rank_rows(HotSpots& spots) {
  const HotSpotQuery& query = spots.query;
  std::vector<HotSpot>& rows = spots.rows;
  if (query.hierarchy && !query.keys.empty()) {
    std::vector<HotSpot> leaves = std::exchange(rows, {});
    std::sort(leaves.begin(), leaves.end(), ordered_by(query.keys));
    append_levels(spots, leaves, 0, rows);
  } else {
    Fields order = query.order.empty() ? Fields{Field::children, Field::overhead} : query.order;
    order.insert(order.end(), query.keys.begin(), query.keys.end());
    std::erase_if(rows, [&](const HotSpot& row) { return is_under_limits(spots, row); });
    std::sort(rows.begin(), rows.end(), ordered_by(order));
  }
  if (query.most_rows > 0 && rows.size() > query.most_rows) rows.resize(query.most_rows);
  for (HotSpot& row : rows) row.id = id_of_row(row, query.keys);
}

}  // namespace hotline::analysis

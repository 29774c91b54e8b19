#include "text/hot_spot_json.h"

#include <cmath>

#include <nlohmann/json.hpp>

#include "text/call_tree_json.h"
#include "text/json_document.h"
#include "text/missing_names_text.h"

namespace hotline::text {
namespace {

using analysis::Field;
using analysis::HotSpot;
using analysis::HotSpots;

nlohmann::ordered_json share_json(const HotSpots& spots, const profile::Weight& weight,
                                  size_t event) {
  return {{"percent", std::round(spots.percent(weight, event) * 1e4) / 1e4},
          {"samples", whole_count(weight.samples)},
          {"period", whole_count(weight.period)}};
}

nlohmann::ordered_json cost_json(const HotSpots& spots, const HotSpot& row, size_t event) {
  nlohmann::ordered_json cost = share_json(spots, row.costs[event].self, event);
  if (spots.query.has_children()) {
    cost["children"] = share_json(spots, row.costs[event].children, event);
  }
  return cost;
}

void add_key_json(nlohmann::ordered_json& object, const HotSpot& row, Field key) {
  for (const analysis::JsonMember& member : json_of(key_of(key), row.source())) {
    std::visit([&](const auto& value) { object[std::string(member.name)] = value; }, member.value);
  }
}

nlohmann::ordered_json hot_spot_row_json(const HotSpots& spots, const HotSpot& row) {
  const analysis::HotSpotQuery& query = spots.query;
  nlohmann::ordered_json object = cost_json(spots, row, 0);
  if (row.parked_threads != 0) {
    object["parked_threads"] = row.parked_threads;
    object["percent"] = 0;
    if (query.has_children()) object["children"]["percent"] = 0;
  }
  if (query.hierarchy) object["depth"] = row.keys - 1;
  for (const Field key : std::span(query.keys).first(row.keys)) add_key_json(object, row, key);
  for (size_t event = 0; query.metrics.size() > 1 && event < query.metrics.size(); ++event) {
    object["events"].push_back(cost_json(spots, row, event));
  }
  if (row.graph_row && query.calls->layout != analysis::CallGraphStyle::Layout::none) {
    object["calls"] = call_tree_json(spots.call_tree(row), query.calls->key);
  }
  return object;
}

nlohmann::ordered_json hot_spot_table_json(const HotSpots& spots) {
  const auto none = nlohmann::ordered_json::array();
  nlohmann::ordered_json table = {{"events", none}, {"keys", none}, {"rows", none}};
  for (size_t event = 0; event < spots.query.metrics.size(); ++event) {
    table["events"].push_back({{"name", spots.snapshot->metric(spots.query.metrics[event]).name},
                               {"samples", whole_count(spots.whole[event].samples)},
                               {"period", whole_count(spots.whole[event].period)},
                               {"matching_samples", whole_count(spots.admitted[event].samples)}});
  }
  for (const Field key : spots.query.keys) table["keys"].push_back(name_of(key));
  for (const HotSpot& row : spots.rows) table["rows"].push_back(hot_spot_row_json(spots, row));
  return table;
}

}  // namespace

std::string hot_spots_json(const profile::Snapshot& snapshot, u64 skipped,
                           std::span<const analysis::SharedHotSpots> tables,
                           std::span<const analysis::Missing> missing,
                           const std::vector<Notice>& notices) {
  nlohmann::ordered_json document = json_document(notices);
  document["samples"] = snapshot.total.samples;
  document["skipped_samples"] = skipped;
  document["lost_samples"] = snapshot.total.lost;
  document["elapsed_seconds"] = snapshot.elapsed_seconds();
  if (snapshot.total.cpu_time > 0) {
    document["cpu_seconds"] = static_cast<double>(snapshot.total.cpu_time) / 1e9;
  }
  document["tables"] = nlohmann::ordered_json::array();
  for (const analysis::SharedHotSpots& spots : tables) {
    document["tables"].push_back(hot_spot_table_json(*spots));
  }
  document["missing"] = missing_names_json(missing);
  return json_text(document);
}

}  // namespace hotline::text

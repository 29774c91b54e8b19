#include "analysis/hot_spots.h"

#include <utility>

#include <fmt/format.h>

#include "analysis/hot_spots/parked_row.h"
#include "analysis/hot_spots/ranking.h"
#include "analysis/hot_spots/row_collector.h"
#include "base/file.h"

namespace hotline::analysis {

Naming HotSpotQuery::naming() const {
  const bool by_function =
      contains(keys, Field::function) || contains(filter.keys(), Field::function);
  return {.inlined = calls && inlined,
          .lines = needs_lines() || (calls && calls->key != FrameKey::function),
          .full_paths = full_paths,
          .beside = contains(keys, Field::dso) ? Beside::object : Beside::mode,
          .as_written = (by_function && inlined) || attribution.own_code,
          .own_code = attribution.own_code};
}

Reach HotSpotQuery::reach() const {
  return needs_lines() || naming().as_written ? Reach::across_calls : Reach::within_functions;
}

bool HotSpotQuery::needs_lines() const {
  return analysis::needs_lines(keys) || analysis::needs_lines(filter.keys());
}

std::optional<FunctionRef> function_of(const NamedFrame& code) {
  if (!code.symbol || code.module->kind() == binary::ModuleKind::marker) return std::nullopt;
  return FunctionRef{code.frame.module, code.symbol, code.source};
}

Cost& Cost::operator+=(const Cost& other) {
  self += other.self;
  children += other.children;
  return *this;
}

double HotSpots::percent(const profile::Weight& weight, size_t event) const {
  return whole[event].period > 0 ? 100 * weight.period / whole[event].period : 0;
}

double HotSpots::percent(const HotSpot& row) const {
  if (row.parked_threads != 0) return 0;
  const Cost& cost = row.costs.front();
  return percent(query.ranks_by_children() ? cost.children : cost.self);
}

CallTree HotSpots::call_tree(const HotSpot& row) const {
  if (!row.graph_row) return {};
  return graph->tree_of_row(*row.graph_row, *query.calls, query.has_children(),
                            whole.front().period);
}

SharedHotSpots HotSpotFinder::find(profile::SharedSnapshot snapshot, HotSpotQuery query) {
  if (query.filter.parked == Parked::folded && !can_fold(*snapshot, query)) {
    query.filter.parked = Parked::included;
  }
  const Naming naming = query.naming();
  const WaitPlacement waits = query.waits.value_or(
      query.reach() == Reach::across_calls ? WaitPlacement::at_callers : WaitPlacement::as_sampled);
  if (!names_ || naming != naming_) {
    using enum FrameNames::Grain;
    names_.emplace(*snapshot->modules, naming, naming.lines ? address : function);
    naming_ = naming;
  }
  const profile::SharedSnapshot counted =
      attributor_.attribute(snapshot, query.attribution.as_sampled, naming, query.reach(), waits);
  if (naming.reads_any_lines() || query.calls) names_->prepare(*counted);

  const auto spots = std::make_shared<HotSpots>();
  spots->snapshot = std::move(snapshot);
  spots->query = std::move(query);
  collect_rows(*spots, *counted, *names_);
  rank_rows(*spots);
  add_parked_row(*spots);
  return spots;
}

Filter filter_for_row(const HotSpotQuery& query, const HotSpot& row) {
  Filter filter = query.filter;
  if (row.parked_threads != 0) {
    filter.parked = Parked::only;
    return filter;
  }
  for (const Field key : std::span(query.keys).first(row.keys)) {
    for (std::optional<Field> next = key; next; next = key_of(*next).within) {
      filter.values[*next] = {label_of(key_of(*next), row.source())};
    }
  }
  return filter;
}

std::vector<std::vector<records::EventIndex>> event_sets(const records::RunDescription& run,
                                                         bool grouped) {
  std::vector<std::vector<records::EventIndex>> sets;
  std::optional<records::EventIndex> leader;
  for (records::EventIndex index = 0; index < run.events.size(); ++index) {
    const records::Event& event = run.events[index];
    if (!event.is_metric()) continue;
    if (!grouped || !leader || event.group_leader != leader) sets.emplace_back();
    sets.back().push_back(index);
    leader = event.group_leader;
  }
  // Even where it is derived, and so the last of the events.
  std::ranges::stable_partition(
      sets, [&](const auto& set) { return run.events[set.front()].is_wall_clock(); });
  if (sets.empty() && !run.events.empty()) sets.push_back({0});
  return sets;
}

}  // namespace hotline::analysis

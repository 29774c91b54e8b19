#include "export/html/scope_data.h"

#include <algorithm>

#include "base/printable.h"
#include "export/html/flame_data.h"
#include "export/html/page.h"

namespace hotline::exports {
namespace {

using analysis::CallOrder;
using analysis::FlameGraph;
using analysis::HotSpot;

using ListedFunctions = FlatSet<analysis::NamedFrame::Function>;

// Callees first, stacks share few boxes. The page inverts a graph itself if it has all of it, and
// if that makes no more than so many. Otherwise it is given the wide boxes.
constexpr size_t most_boxes_to_invert = 3'000'000;
constexpr size_t most_inverted_boxes = 100'000;
constexpr double narrowest_inverted_box = 1.0 / 50'000;  // Of the whole period.

size_t frames_in_all_stacks(const FlameGraph& graph) {
  size_t frames = 0;
  for (const FlameGraph::Box& box : graph.boxes()) frames += box.ending.samples > 0 ? box.depth : 0;
  return frames;
}

FlameCost flame_cost(const profile::Weight& weight) {
  return {whole_number(weight.samples), whole_number(weight.period)};
}

profile::Weight dropped_on(const FlameGraph& graph, FlameGraph::Index index) {
  const FlameGraph::Box& box = graph[index];
  profile::Weight known = box.ending;
  for (u32 child = box.first_child; child < box.end_of_children; ++child)
    known += graph[child].total;
  if (known.samples >= box.total.samples) return {};
  return {box.total.samples - known.samples, std::max(box.total.period - known.period, 0.0)};
}

FlameTree flame_tree(const FlameGraph& graph, CallOrder order, const ListedFunctions& listed,
                     NameTable& names) {
  FlameTree tree;
  for (const FlameGraph::Box& box : graph.boxes()) {
    tree.parents.push_back(box.parent);
    tree.widths.push_back(box.total.period);
  }
  tree.figures = [&graph, order](u32 box) {
    return BoxFigures{
        .total = flame_cost(graph[box].total),
        .self = order == CallOrder::caller ? flame_cost(graph.self_of(box)) : FlameCost{},
        .dropped = flame_cost(dropped_on(graph, box))};
  };
  tree.name = [&graph, &names](u32 box) { return names.number_of(*graph[box].frame); };
  tree.is_listed = [&graph, &listed](u32 box) {
    return listed.contains(graph[box].frame->identity());
  };
  return tree;
}

Json neighbour_data(const std::vector<analysis::CallGraph::Neighbour>& neighbours,
                    NameTable& names) {
  constexpr size_t most = 16;
  Json list = Json::array();
  for (const auto& [frame, weight] :
       std::span(neighbours).first(std::min(most, neighbours.size()))) {
    list.push_back({names.number_of(*frame), whole_number(weight.period)});
  }
  return {{"count", neighbours.size()}, {"heaviest", std::move(list)}};
}

}  // namespace

Scope::Scope(analysis::SharedHotSpots spots)
    : spots_(std::move(spots)), callers_first_(spots_->graph->whole_tree(CallOrder::caller)) {}

const FlameGraph& Scope::callees_first() const {
  if (!callees_first_) {
    callees_first_.emplace(
        spots_->graph->whole_tree(CallOrder::callee, whole().period * narrowest_inverted_box));
  }
  return *callees_first_;
}

std::vector<const HotSpot*> Scope::hottest(size_t by_self, size_t by_total) const {
  const auto self = [](const HotSpot* row) { return row->costs.front().self.period; };
  const auto total = [](const HotSpot* row) { return row->costs.front().children.period; };
  std::vector<const HotSpot*> rows;
  for (const HotSpot& row : spots_->rows) {
    if (row.parked_threads == 0) rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, std::greater(), total);
  const size_t heaviest = spots_->query.has_children() ? std::min(by_total, rows.size()) : 0;
  const FlatSet<const HotSpot*> callers(rows.begin(), rows.begin() + heaviest);

  std::ranges::stable_sort(rows, std::greater(), self);
  std::vector<const HotSpot*> chosen;
  for (size_t rank = 0; const HotSpot* row : rows) {
    const bool is_hot = rank++ < by_self && row->costs.front().self.samples > 0;
    if (is_hot || callers.contains(row)) chosen.push_back(row);
  }
  return chosen;
}

Json Scope::row_data(const HotSpot& row, NameTable& names) const {
  const analysis::Cost& cost = row.costs.front();
  Json data{{"name", names.number_of(row.place->code)},
            {"samples", whole_number(cost.self.samples)},
            {"self", whole_number(cost.self.period)},
            {"total", whole_number(std::max(cost.self.period, cost.children.period))}};
  if (row.graph_row && spots_->query.has_children()) {
    data["callers"] = neighbour_data(spots_->graph->callers_of(*row.graph_row), names);
    data["callees"] = neighbour_data(spots_->graph->callees_of(*row.graph_row), names);
  }
  return data;
}

Json Scope::data(NameTable& names, size_t most_rows, size_t most_boxes,
                 std::vector<u32>* page_boxes) const {
  Json scope{{"samples", whole_number(whole().samples)},
             {"period", whole_number(whole().period)},
             {"hasStacks", spots_->query.has_children()},
             {"functionCount", spots_->rows.size()},
             {"functions", Json::array()}};
  const std::vector<std::string>& threads = spots_->query.filter.values_of(analysis::Field::comm);
  if (!threads.empty()) scope["thread"] = printable(threads.front());
  if (spots_->query.filter.parked == analysis::Parked::only) {
    scope["thread"] = "[parked threads]";
    scope["isParked"] = true;
  }
  ListedFunctions listed;
  for (const HotSpot* row : hottest(most_rows, most_rows)) {
    scope["functions"].push_back(row_data(*row, names));
    listed.insert(row->place->code.identity());
  }
  scope["callersFirst"] = flame_data(flame_tree(callers_first_, CallOrder::caller, listed, names),
                                     most_boxes, page_boxes);
  const bool page_inverts =
      boxes() <= most_boxes && frames_in_all_stacks(callers_first_) <= most_boxes_to_invert;
  if (spots_->query.has_children() && !page_inverts) {
    const size_t most =
        boxes() <= most_boxes ? most_inverted_boxes : std::min(most_boxes / 2, most_inverted_boxes);
    scope["calleesFirst"] =
        flame_data(flame_tree(callees_first(), CallOrder::callee, listed, names), most);
  }
  return scope;
}

}  // namespace hotline::exports

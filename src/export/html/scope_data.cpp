#include "export/html/scope_data.h"

#include <algorithm>

#include "base/printable.h"
#include "export/html/page.h"

namespace hotline::exports {
namespace {

using analysis::CallOrder;
using analysis::FlameGraph;
using analysis::HotSpot;

// No box is wider than its parent, so the widest boxes are a tree.
Json flame_data(const FlameGraph& graph, NameTable& names, size_t most_boxes) {
  std::vector<double> widths;
  for (const FlameGraph::Box& box : graph.boxes()) widths.push_back(box.total.period);
  const double too_narrow = weight_to_exceed(std::move(widths), most_boxes);

  std::vector<u32> numbers(graph.boxes().size());
  std::vector<u64> name, parent, samples, period, self;
  for (size_t index = 0; index < numbers.size(); ++index) {
    const FlameGraph::Box& box = graph[index];
    if (index != FlameGraph::root && box.total.period <= too_narrow) continue;
    numbers[index] = name.size();
    name.push_back(box.frame != nullptr ? names.number_of(*box.frame) : 0);
    parent.push_back(numbers[box.parent]);
    samples.push_back(whole_number(box.total.samples));
    period.push_back(whole_number(box.total.period));
    self.push_back(whole_number(box.self.period));
  }
  return {
      {"name", name}, {"parent", parent}, {"samples", samples}, {"period", period}, {"self", self}};
}

Json neighbour_data(const std::vector<analysis::CallGraph::Neighbour>& neighbours,
                    NameTable& names) {
  constexpr size_t most = 6;
  Json list = Json::array();
  for (const auto& [frame, weight] :
       std::span(neighbours).first(std::min(most, neighbours.size()))) {
    list.push_back({names.number_of(*frame), whole_number(weight.period)});
  }
  return list;
}

}  // namespace

Scope::Scope(analysis::SharedHotSpots spots, double least_period)
    : spots_(std::move(spots)),
      callers_first_(spots_->graph->whole_tree(CallOrder::caller, least_period)) {
  if (spots_->query.has_children()) {
    callees_first_.emplace(spots_->graph->whole_tree(CallOrder::callee, least_period));
  }
}

std::vector<const HotSpot*> Scope::hottest(size_t by_self, size_t by_total) const {
  const auto self = [](const HotSpot* row) { return row->costs.front().self.period; };
  const auto total = [](const HotSpot* row) { return row->costs.front().children.period; };
  std::vector<const HotSpot*> rows;
  for (const HotSpot& row : spots_->rows) rows.push_back(&row);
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

Json Scope::data(NameTable& names, size_t most_rows, size_t most_boxes) const {
  Json scope{{"samples", whole_number(whole().samples)},
             {"period", whole_number(whole().period)},
             {"functionCount", spots_->rows.size()},
             {"functions", Json::array()}};
  const std::vector<std::string>& threads = spots_->query.filter.comms;
  if (!threads.empty()) scope["thread"] = printable(threads.front());
  for (const HotSpot* row : hottest(most_rows, most_rows)) {
    scope["functions"].push_back(row_data(*row, names));
  }
  scope["callersFirst"] = flame_data(callers_first_, names, most_boxes);
  if (callees_first_) scope["calleesFirst"] = flame_data(*callees_first_, names, most_boxes / 2);
  return scope;
}

}  // namespace hotline::exports

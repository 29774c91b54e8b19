#include <algorithm>
#include <tuple>

#include "analysis/calls/call_graph.h"

namespace hotline::analysis {

std::vector<CallGraph::Neighbour> CallGraph::callers_of(size_t row) const {
  const auto& [nodes, row_nodes] = merged();
  std::vector<Call> calls;
  for (const u32 node : row_nodes[row].all) {
    const u32 caller = nodes[node].caller;
    if (nodes[caller].frame != none) calls.push_back({node, caller});
  }
  return sum_calls(std::move(calls));
}

std::vector<CallGraph::Neighbour> CallGraph::callees_of(size_t row) const {
  const auto& [nodes, row_nodes] = merged();
  std::vector<Call> calls;
  for (const u32 node : row_nodes[row].all) {
    for (u32 next = nodes[node].first_callee; next != none; next = nodes[next].next_sibling) {
      calls.push_back({next, next});
    }
  }
  return sum_calls(std::move(calls));
}

// In a recursion the same call is under way many times over. Only the outermost counts.
std::vector<CallGraph::Neighbour> CallGraph::sum_calls(std::vector<Call> calls) const {
  const std::vector<Node>& nodes = merged().nodes;
  std::ranges::sort(calls, {}, [&](const Call& call) {
    return std::tuple(nodes[call.neighbour].frame, nodes[call.callee].entered);
  });
  std::vector<Neighbour> neighbours;
  u32 counted_until = 0;
  for (const Call& call : calls) {
    const Node& other = nodes[call.neighbour];
    if (neighbours.empty() || neighbours.back().frame != &sums_.frames[other.frame]) {
      neighbours.push_back({&sums_.frames[other.frame]});
      counted_until = 0;
    }
    const Node& callee = nodes[call.callee];
    if (callee.entered < counted_until) continue;
    neighbours.back().weight += callee.total;
    counted_until = callee.exited;
  }
  std::ranges::stable_sort(neighbours, std::greater(),
                           [](const Neighbour& neighbour) { return neighbour.weight.period; });
  return neighbours;
}

}  // namespace hotline::analysis

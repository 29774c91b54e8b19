#include "analysis/calls/flame_graph.h"

#include <algorithm>
#include <functional>
#include <tuple>

#include "analysis/filter.h"

namespace hotline::analysis {

FlameGraph::FlameGraph(const CallTree& tree) : boxes_{{.total = tree.total}} {
  std::vector<const CallTree*> nodes{&tree};  // By box.
  for (Index parent = root; parent < nodes.size(); ++parent) {
    const Index first = nodes.size();
    for (const CallTree& child : nodes[parent]->children) nodes.push_back(&child);
    std::ranges::sort(nodes.begin() + first, nodes.end(), {}, [](const CallTree* node) {
      const NamedFrame& frame = *node->frame;
      return std::tuple(frame.function, frame.inlined, frame.frame.module, frame.frame.offset);
    });

    double start = boxes_[parent].start;
    for (Index child = first; child < nodes.size(); ++child) {
      const CallTree& node = *nodes[child];
      boxes_.push_back(
          {node.frame, node.total, node.self, start, boxes_[parent].depth + 1, parent});
      start += node.total.period;
    }
    boxes_[parent].first_child = first;
    boxes_[parent].end_of_children = nodes.size();
  }
}

profile::Weight FlameGraph::self_of(Index index) const {
  if (index == root || boxes_[index].frame->inlined) return {};
  profile::Weight self;
  for (std::vector<Index> waiting{index}; !waiting.empty();) {
    const Box& box = boxes_[waiting.back()];
    waiting.pop_back();
    self += box.ending;
    for (Index child = box.first_child; child < box.end_of_children; ++child) {
      if (boxes_[child].frame->inlined) waiting.push_back(child);
    }
  }
  return self;
}

FlameGraph::Path FlameGraph::path_of(Index index) const {
  Path path;
  for (; index != root; index = boxes_[index].parent) {
    path.push_back(boxes_[index].frame->identity());
  }
  std::ranges::reverse(path);
  return path;
}

FlameGraph::Index FlameGraph::follow(const Path& path) const {
  Index at = root;
  for (const NamedFrame::Function& function : path) {
    Index child = boxes_[at].first_child;
    while (child < boxes_[at].end_of_children && boxes_[child].frame->identity() != function) {
      ++child;
    }
    if (child == boxes_[at].end_of_children) break;
    at = child;
  }
  return at;
}

bool FlameGraph::contains(Index outer, Index inner) const {
  while (inner > outer) inner = boxes_[inner].parent;
  return inner == outer;
}

std::optional<FlameGraph::Index> FlameGraph::widest_child(Index index) const {
  std::optional<Index> widest;
  for (Index child = boxes_[index].first_child; child < boxes_[index].end_of_children; ++child) {
    if (!widest || boxes_[child].total.period > boxes_[*widest].total.period) widest = child;
  }
  return widest;
}

std::optional<FlameGraph::Index> FlameGraph::widest_box_of(
    const NamedFrame::Function& function) const {
  std::optional<Index> widest;
  for (Index index = root + 1; index < boxes_.size(); ++index) {
    const bool wider = !widest || boxes_[index].total.period > boxes_[*widest].total.period;
    if (wider && boxes_[index].frame->identity() == function) widest = index;
  }
  return widest;
}

FlameGraph::Matches FlameGraph::search(std::string_view text) const {
  Matches matches{std::vector<bool>(boxes_.size())};
  if (text.empty()) return matches;
  const Filter filter{.search = std::string(text)};
  FlatMap<const NamedFrame*, bool> verdicts;
  std::vector<bool> covered(boxes_.size());
  for (Index index = root + 1; index < boxes_.size(); ++index) {
    const Box& box = boxes_[index];
    const auto [verdict, is_new] = verdicts.try_emplace(box.frame);
    if (is_new) verdict->second = filter.admits(*box.frame);
    matches.is_match[index] = verdict->second;
    covered[index] = verdict->second || covered[box.parent];
    if (!verdict->second || covered[box.parent]) continue;
    matches.outermost.push_back(index);
    matches.period += box.total.period;
  }
  std::ranges::stable_sort(matches.outermost, std::greater(),
                           [&](Index index) { return boxes_[index].total.period; });
  return matches;
}

}  // namespace hotline::analysis

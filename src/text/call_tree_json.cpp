#include "text/call_tree_json.h"

#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/printable.h"
#include "text/json_document.h"

namespace hotline::text {
namespace {

nlohmann::ordered_json call_node_json(const analysis::CallTree& node, size_t depth,
                                      analysis::FrameKey key) {
  const analysis::NamedFrame& frame = *node.frame;
  nlohmann::ordered_json json{
      {"depth", depth},
      {"symbol", printable(frame.function.empty() ? frame.label() : frame.function)},
      {"dso", printable(frame.module->name())},
      {"inlined", frame.inlined},
      {"samples", whole_count(node.total.samples)},
      {"period", whole_count(node.total.period)},
  };
  if (key != analysis::FrameKey::function && frame.line != 0) {
    json["file"] = printable(frame.file);
    json["line"] = frame.line;
  }
  return json;
}

}  // namespace

nlohmann::ordered_json call_tree_json(const analysis::CallTree& tree, analysis::FrameKey key) {
  nlohmann::ordered_json nodes = nlohmann::ordered_json::array();
  std::vector<std::pair<const analysis::CallTree*, size_t>> pending{{&tree, 0}};
  while (!pending.empty()) {
    const auto [node, level] = pending.back();
    pending.pop_back();
    if (level > 0) nodes.push_back(call_node_json(*node, level - 1, key));
    for (auto child = node->children.rbegin(); child != node->children.rend(); ++child) {
      pending.emplace_back(&*child, level + 1);
    }
  }
  return nodes;
}

}  // namespace hotline::text

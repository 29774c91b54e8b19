#include "text/call_tree_text.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/printable.h"
#include "text/folded_name.h"

namespace hotline::text {
namespace {

using analysis::CallGraphStyle;
using analysis::CallTree;

std::string call_value_text(const profile::Weight& weight, double percent,
                            CallGraphStyle::Value value) {
  if (value == CallGraphStyle::Value::percent) return fmt::format("{:.2f}%", percent);
  return fmt::format("{:.0f}",
                     value == CallGraphStyle::Value::count ? weight.samples : weight.period);
}

class CallTreePrinter {
 public:
  CallTreePrinter(std::string& output, const CallGraphStyle& style, double whole_period,
                  std::optional<size_t> screen_width)
      : output_(output), style_(style), whole_period_(whole_period), screen_width_(screen_width) {}

  //     |
  //     ---leaf
  //        |
  //        |--41.55%--parse
  //        |          main
  //        |
  //         --13.85%--main
  void print_graph(const CallTree& root, bool row_is_named) {
    const CallTree* node = &root;
    if (row_is_named && root.has_one_way_on() && root.children[0].is_row) node = &root.children[0];
    margin_.assign(12, ' ');
    if (node->has_one_way_on()) {
      output_ += margin_ + "|\n" + margin_ + "---";
      margin_ += "   ";
      print_from(node->children[0], true);
    } else {
      print_branches(*node, true);
    }
    output_ += '\n';
  }

  void print_chains(const CallTree& root) {
    std::vector<Chain> chains = chains_of(root);
    if (style_.print_limit != 0 && chains.size() > style_.print_limit) {
      chains.resize(style_.print_limit);
    }
    const bool folded = style_.layout == CallGraphStyle::Layout::folded;
    for (const Chain& chain : chains) {
      const profile::Weight& weight = chain.back()->self;
      const std::string value =
          call_value_text(weight, 100 * weight.period / whole_period_, style_.value);
      output_ += folded ? value : fmt::format("{:11}{}", "", value);
      std::string_view separator = " ";
      for (const CallTree* node : chain) {
        output_ += folded ? std::exchange(separator, ";") : "\n                ";
        print_label(*node);
      }
      output_ += folded ? "\n" : "\n\n";
    }
  }

 private:
  using Chain = std::vector<const CallTree*>;

  void print_label(const CallTree& node) {
    constexpr size_t shortest = 20;
    const std::string label = analysis::label_of(*node.frame, style_.key);
    if (!screen_width_ || style_.layout == CallGraphStyle::Layout::folded) {
      return append_printable(output_, label);
    }
    const size_t column = output_.size() - (output_.rfind('\n') + 1);
    output_ += folded_name(label, std::max(*screen_width_, column + shortest) - column);
  }

  // The start of the node's first line has been printed.
  void print_from(const CallTree& first, bool is_trunk) {
    const CallTree* node = &first;
    for (;; node = node->children.data()) {
      print_label(*node);
      output_ += '\n';
      if (!node->has_one_way_on()) break;
      output_ += margin_;
    }
    print_branches(*node, is_trunk);
  }

  void print_branches(const CallTree& parent, bool is_trunk) {
    // As in perf, relative shares at the first fork are of the whole row, with what ends there.
    const bool with_self = is_trunk && !parent.children.empty();
    const CallTree basis{.total = parent.total,
                         .self = with_self ? profile::Weight{} : parent.self};
    const CallTree rest = rest_of(basis, parent.children);
    std::span<const CallTree> shown = parent.children;
    if (style_.print_limit != 0) shown = shown.first(std::min(shown.size(), style_.print_limit));
    const size_t margin_size = margin_.size();
    for (const CallTree& child : shown) {
      const bool last = &child == &parent.children.back() && rest.total.samples == 0;
      output_ += margin_ + "|          \n";
      print_fork(child, basis, last);
      margin_ += last ? "           " : "|          ";
      print_from(child, false);
      margin_.resize(margin_size);
    }
    if (rest.total.samples == 0) return;
    print_fork(rest, basis, true);
    output_ += "[...]\n";
  }

  void print_fork(const CallTree& node, const CallTree& parent, bool last) {
    output_ += margin_;
    output_ += last ? " --" : "|--";
    output_ += call_tree_value(node, parent, style_, whole_period_);
    output_ += "--";
  }

  // Relative shares should add up, so what was under the threshold gets a line.
  CallTree rest_of(const CallTree& parent, std::span<const CallTree> children) const {
    if (style_.layout != CallGraphStyle::Layout::fractal) return {};
    profile::Weight shown = parent.self;
    for (const CallTree& child : children) shown += child.total;
    const profile::Weight rest{parent.total.samples - shown.samples,
                               parent.total.period - shown.period};
    return {.total = rest.samples > 1e-6 ? rest : profile::Weight{}};
  }

  // Heaviest first.
  std::vector<Chain> chains_of(const CallTree& root) const {
    const double least_period = whole_period_ * style_.threshold_percent / 100;
    std::vector<Chain> chains;
    Chain path;
    std::vector<std::pair<const CallTree*, size_t>> pending{{&root, 0}};
    while (!pending.empty()) {
      const auto [node, depth] = pending.back();
      pending.pop_back();
      path.resize(depth);
      if (depth > 0) path.back() = node;
      if (node->self.samples > 0 && node->self.period >= least_period) chains.push_back(path);
      for (const CallTree& child : node->children) pending.emplace_back(&child, depth + 1);
    }
    std::ranges::stable_sort(chains, std::greater(),
                             [](const Chain& chain) { return chain.back()->self.period; });
    return chains;
  }

  std::string& output_;
  const CallGraphStyle& style_;
  double whole_period_;
  std::optional<size_t> screen_width_;
  std::string margin_;
};

}  // namespace

std::string call_tree_value(const CallTree& node, const CallTree& parent,
                            const CallGraphStyle& style, double whole_period) {
  return call_value_text(node.total, percent_of(node, parent, style, whole_period), style.value);
}

void append_call_tree(std::string& output, const CallTree& tree, const CallGraphStyle& style,
                      double whole_period, bool row_is_named, std::optional<size_t> screen_width) {
  if (tree.children.empty()) return;
  CallTreePrinter printer(output, style, whole_period, screen_width);
  if (style.layout == CallGraphStyle::Layout::flat ||
      style.layout == CallGraphStyle::Layout::folded) {
    printer.print_chains(tree);
  } else {
    printer.print_graph(tree, row_is_named);
  }
}

}  // namespace hotline::text

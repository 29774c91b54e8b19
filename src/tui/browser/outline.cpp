#include "tui/browser/outline.h"

#include <utility>

namespace hotline::tui {
namespace {

using analysis::CallTree;
using Choice = Expansion::Choice;

class OutlineBuilder {
 public:
  OutlineBuilder(Outline& outline, const Expansion& expansion)
      : outline_(outline), spots_(*outline.spots), expansion_(expansion) {}

  void add_rows() {
    // The state of each level of a hierarchy down to the current row, below that of the whole.
    std::vector<Choice> above{
        {expansion_.everything ? Unfolding::open_throughout : Unfolding::open}};
    for (size_t index = 0; index < spots_.rows.size(); ++index) {
      const analysis::HotSpot& row = spots_.rows[index];
      const size_t depth = spots_.query.hierarchy ? row.keys - 1 : 0;
      above.resize(depth + 1);
      if (above.back().state == Unfolding::closed) continue;
      const bool has_rows = spots_.has_rows_under(index);
      const bool has_calls =
          row.graph_row && spots_.query.calls->layout != analysis::CallGraphStyle::Layout::none;
      const Choice choice =
          add_line({.id = row.id, .row = &row, .depth = depth, .can_open = has_rows || has_calls},
                   above.back(), spots_.query.hierarchy && has_rows && index == depth);
      above.push_back(choice);
      if (has_calls && outline_.lines.back().is_open) add_calls(outline_.lines.back(), choice);
    }
  }

 private:
  struct Branch {
    OutlineLine line;
    Choice above;
  };

  Choice add_line(OutlineLine line, Choice above, bool open_by_default) {
    Choice choice{open_by_default ? Unfolding::open : Unfolding::closed};
    if (above.state == Unfolding::open_throughout) choice = above;
    const auto own = expansion_.chosen.find(line.id);
    if (own != expansion_.chosen.end() && own->second.time > choice.time) choice = own->second;
    line.is_open = line.can_open && choice.state != Unfolding::closed;
    outline_.lines.push_back(line);
    return choice;
  }

  u64 id_under(const OutlineLine& parent, const CallTree& call) const {
    return analysis::path_to(parent.id, *call.frame, spots_.query.calls->key);
  }

  // Stacks can be thousands of frames deep, so this does not recurse.
  void add_calls(OutlineLine line, Choice choice) {
    line.call = &outline_.trees.emplace_back(spots_.call_tree(*line.row));
    std::vector<Branch> pending;
    queue_branches(line, choice, pending);
    while (!pending.empty()) {
      const Branch branch = pending.back();
      pending.pop_back();
      const bool is_heaviest = branch.line.call == &branch.line.fork->children.front();
      choice = add_line(branch.line, branch.above, is_heaviest);
      if (outline_.lines.back().is_open) queue_branches(add_chain(branch.line), choice, pending);
    }
  }

  // Adds the calls that all of a line's samples go on to, and returns the last.
  OutlineLine add_chain(OutlineLine line) {
    while (line.call->has_one_way_on()) {
      const CallTree& next = line.call->children.front();
      line = {.id = id_under(line, next), .row = line.row, .call = &next, .depth = line.depth};
      outline_.lines.push_back(line);
    }
    return line;
  }

  void queue_branches(const OutlineLine& parent, Choice choice, std::vector<Branch>& pending) {
    const std::vector<CallTree>& calls = parent.call->children;
    for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
      pending.push_back({{.id = id_under(parent, *call),
                          .row = parent.row,
                          .call = &*call,
                          .fork = parent.call,
                          .depth = parent.depth + 1,
                          .can_open = !call->children.empty()},
                         choice});
    }
  }

  Outline& outline_;
  const analysis::HotSpots& spots_;
  const Expansion& expansion_;
};

}  // namespace

SharedOutline make_outline(analysis::SharedHotSpots spots, const Expansion& expansion) {
  const auto outline = std::make_shared<Outline>();
  outline->spots = std::move(spots);
  outline->clock = expansion.clock;
  OutlineBuilder(*outline, expansion).add_rows();
  return outline;
}

}  // namespace hotline::tui

#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "analysis/calls/call_tree.h"

namespace hotline::analysis {

// A call tree laid out along one axis of period. Siblings are in order of name, so that nothing
// jumps about while a live profile changes. It borrows the tree's frames.
class FlameGraph {
 public:
  using Index = u32;
  static constexpr Index root = 0;

  struct Box {
    const NamedFrame* frame = nullptr;  // Null at the root.
    profile::Weight total;
    profile::Weight ending;  // Of the stacks that end here.
    double start = 0;        // The period to its left.
    u32 depth = 0;
    Index parent = root;
    Index first_child = 0;
    Index end_of_children = 0;
  };

  // The functions from the root to a box. It finds the box again in a later snapshot's graph.
  using Path = std::vector<NamedFrame::Function>;

  explicit FlameGraph(const CallTree& tree);

  // Level by level, and from left to right in each.
  const std::vector<Box>& boxes() const { return boxes_; }
  const Box& operator[](Index index) const { return boxes_[index]; }

  // With callers first: the samples in the box's own code. As in a table, those in an inlined
  // function count for the function that it is inlined in.
  profile::Weight self_of(Index index) const;

  Path path_of(Index index) const;
  // The last box on the path that this graph has.
  Index follow(const Path& path) const;
  // `inner` is `outer`, or stands on it.
  bool contains(Index outer, Index inner) const;

  std::optional<Index> widest_child(Index index) const;
  std::optional<Index> widest_box_of(const NamedFrame::Function& function) const;

  struct Matches {
    std::vector<bool> is_match;    // By box.
    std::vector<Index> outermost;  // The matches that stand on no other, widest first.
    double period = 0;             // Under any match, counted once.
  };
  // Functions whose names hold `text`: in any letter case, if it is all lower case.
  Matches search(std::string_view text) const;

 private:
  std::vector<Box> boxes_;
};

}  // namespace hotline::analysis

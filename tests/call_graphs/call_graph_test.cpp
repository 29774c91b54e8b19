// The call graph against a model that simply lists every stack.

#include "analysis/calls/call_graph.h"

#include <map>
#include <random>
#include <set>

#include <gtest/gtest.h>

#include "analysis/calls/flame_graph.h"

namespace hotline::analysis::call_graph_test {

using Chain = std::vector<u64>;  // Functions, outermost first.
using Chains = std::map<Chain, double>;

constexpr u64 function_count = 5;

// Each address of the unknown module is a function of its own.
struct RandomProfile {
  explicit RandomProfile(unsigned seed) {
    std::mt19937 random(seed);
    profile::StackTree tree;
    for (int index = 0; index < 40; ++index) {
      Chain chain(1 + random() % 7);
      profile::StackId stack = profile::empty_stack;
      for (u64& function : chain) {
        function = random() % function_count;
        stack =
            tree.intern({{.offset = FileOffset(function), .is_return = random() % 2 == 0}, stack});
      }
      const u32 thread = random() % 3;
      const double period = 1 + random() % 9;
      snapshot.counts.push_back({.thread = thread, .stack = stack, .weight = {1, period}});
      by_thread[thread][chain] += period;
      all[chain] += period;
    }
    snapshot.stacks = tree.nodes();
    snapshot.modules = modules;
  }

  Notices notices;
  std::shared_ptr<binary::ModuleTable> modules = std::make_shared<binary::ModuleTable>(
      binary::SymbolOptions{}, binary::SampledMachine{}, notices);
  FrameNames names{*modules, {}};
  profile::Snapshot snapshot;
  std::map<u32, Chains> by_thread;
  Chains all;
};

Chain reversed(const Chain& chain) { return {chain.rbegin(), chain.rend()}; }

// Also checks that children add up, and come heaviest first.
void list_chains(const CallTree& tree, const Chain& path, Chains& chains) {
  if (tree.self.period > 0) chains[path] += tree.self.period;
  profile::Weight sum = tree.self;
  double previous = tree.total.period;
  for (const CallTree& child : tree.children) {
    Chain longer = path;
    longer.push_back(child.frame->frame.offset.value);
    list_chains(child, longer, chains);
    sum += child.total;
    EXPECT_LE(child.total.period, std::exchange(previous, child.total.period));
  }
  EXPECT_EQ(sum, tree.total);
}

Chains chains_of(const CallTree& tree) {
  Chains chains;
  list_chains(tree, {}, chains);
  return chains;
}

Chains model_tree(const Chains& stacks, u64 function, CallOrder order, bool children) {
  Chains chains;
  for (const auto& [stack, period] : stacks) {
    Chain chain = order == CallOrder::caller ? stack : reversed(stack);
    if (stack.back() != function)
      chain.erase(chain.begin(), children ? std::ranges::find(chain, function) : chain.end());
    if (!chain.empty()) chains[chain] += period;
  }
  return chains;
}

double sum_of(const Chains& chains) {
  double sum = 0;
  for (const auto& [chain, period] : chains) sum += period;
  return sum;
}

TEST(CallGraph, RowsAndTheirTreesMatchTheModel) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    RandomProfile profile(seed);
    const RowKeys keys{
        .group =
            [](const profile::Count& count) {
              return count.thread == 2 ? std::nullopt : std::optional(count.thread);
            },
        .place = [](const NamedFrame& frame, auto) { return frame.frame.offset.value; }};
    const CallGraph graph(profile.snapshot, profile.names, keys);
    EXPECT_EQ(graph.total().period, sum_of(profile.by_thread[0]) + sum_of(profile.by_thread[1]));
    ASSERT_FALSE(graph.rows().empty());
    for (size_t index = 0; index < graph.rows().size(); ++index) {
      const CallGraph::Row& row = graph.rows()[index];
      for (const CallOrder order : {CallOrder::caller, CallOrder::callee}) {
        for (const bool children : {false, true}) {
          const Chains expected =
              model_tree(profile.by_thread[row.group], row.place, order, children);
          EXPECT_EQ((children ? row.children : row.self).period, sum_of(expected));
          EXPECT_EQ(chains_of(graph.tree_of_row(index, {.threshold_percent = 0, .order = order},
                                                children, 1)),
                    expected);
        }
      }
    }
  }
}

TEST(CallGraph, WholeTreesHoldEveryStack) {
  RandomProfile profile(1);
  const CallGraph graph(profile.snapshot, profile.names);
  EXPECT_EQ(chains_of(graph.whole_tree(CallOrder::caller)), profile.all);
  Chains inverted;
  for (const auto& [chain, period] : profile.all) inverted[reversed(chain)] = period;
  EXPECT_EQ(chains_of(graph.whole_tree(CallOrder::callee)), inverted);
}

TEST(CallGraph, CountsEachCallOnceASample) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    RandomProfile profile(seed);
    using Calls = std::map<std::pair<u64, u64>, double>;
    Calls expected;
    for (const auto& [chain, period] : profile.all) {
      std::set<std::pair<u64, u64>> calls;
      for (size_t index = 1; index < chain.size(); ++index)
        calls.emplace(chain[index - 1], chain[index]);
      for (const auto& call : calls) expected[call] += period;
    }

    const CallGraph graph(profile.snapshot, profile.names);
    Calls from_callers;
    Calls from_callees;
    for (u64 function = 0; function < function_count; ++function) {
      const size_t row = graph.row_of({.place = function}).value();
      for (const auto& [frame, weight] : graph.callers_of(row))
        from_callers[{frame->frame.offset.value, function}] = weight.period;
      for (const auto& [frame, weight] : graph.callees_of(row))
        from_callees[{function, frame->frame.offset.value}] = weight.period;
    }
    EXPECT_EQ(from_callers, expected) << seed;
    EXPECT_EQ(from_callees, expected) << seed;
  }
}

TEST(FlameGraph, StacksBoxesSideBySideAndFindsThemAgain) {
  RandomProfile profile(2);
  const CallGraph graph(profile.snapshot, profile.names);
  const FlameGraph flames(graph.whole_tree(CallOrder::caller));
  ASSERT_GT(flames.boxes().size(), 40);
  for (FlameGraph::Index index = 1; index < flames.boxes().size(); ++index) {
    const FlameGraph::Box& box = flames[index];
    const FlameGraph::Box& left = flames[index - 1];
    EXPECT_EQ(box.start, index == flames[box.parent].first_child ? flames[box.parent].start
                                                                 : left.start + left.total.period);
    EXPECT_EQ(flames.follow(flames.path_of(index)), index);
    EXPECT_TRUE(flames.contains(box.parent, index));
    EXPECT_FALSE(flames.contains(index, box.parent));
  }
}

}  // namespace hotline::analysis::call_graph_test

#include "text/call_tree_json.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "analysis/calls/call_graph.h"
#include "support/known_profile.h"

namespace hotline::text::call_tree_json_test {

TEST(CallTreeJson, PeriodsThatAddUpPastAnyIntegerAreCapped) {
  const profile::SharedSnapshot known = test::KnownProfile({.stacks = true}).snapshot();
  profile::Snapshot snapshot = *known;
  for (profile::Count& count : snapshot.counts) count.weight.period = 0x1p70;
  analysis::FrameNames names(*snapshot.modules, {.inlined = false});
  const analysis::CallGraph graph(snapshot, names);

  const nlohmann::ordered_json nodes =
      call_tree_json(graph.whole_tree(analysis::CallOrder::caller), analysis::FrameKey::function);
  EXPECT_EQ(nodes.at(0).at("period").get<u64>(), u64{1} << 63);
}

}  // namespace hotline::text::call_tree_json_test

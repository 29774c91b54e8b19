#include "analysis/attribution/landings.h"

#include <algorithm>
#include <array>
#include <limits>

namespace hotline::analysis {
namespace {

constexpr std::array<RetirementHabits, 4> habits_by_latency{{
    {.cost = 1, .shadow = 0, .greed = 0, .promptness = 1},
    {.cost = 4, .shadow = 1, .greed = 4, .promptness = 0.5},
    {.cost = 16, .shadow = 2, .greed = 4, .promptness = 0.25},
    {.cost = 200,
     .shadow = longest_shadow,
     .greed = std::numeric_limits<double>::infinity(),
     .promptness = 0},
}};

// In samples for each instruction: that of a block in which none landed.
constexpr double unseen_frequency = 0.02;

// An interpreter may have hundreds of indirect jumps, any of which leads to any of its cases.
constexpr size_t most_ways_in = 16;

std::vector<Way> heaviest_as_shares(std::vector<Way> ways) {
  if (ways.size() > most_ways_in) {
    std::ranges::stable_sort(ways, std::greater(), &Way::share);
    ways.resize(most_ways_in);
  }
  double sum = 0;
  for (const Way& way : ways) sum += way.share;
  for (Way& way : ways) way.share /= sum;
  return ways;
}

// The samples behind the cheap instructions of a block tell how often it runs. One that has no such
// instruction is taken to run half as often as the branch that it follows.
double frequency_of_block(const Landings& function, size_t last, bool may_go_by_branch = true) {
  constexpr size_t looked_at = 8;
  const isa::FlowGraph& flow = *function.flow;
  double samples = 0;
  size_t cheap = 0;
  size_t at = last;
  for (; last - at < looked_at && flow.continues_block(at); --at) {
    if (flow[at - 1].latency > isa::Latency::moderate) continue;
    samples += function.samples[at];
    ++cheap;
  }
  if (cheap > 0) return samples / cheap;
  const bool follows_branch = at > 0 && flow[at - 1].flow == isa::Flow::conditional_jump;
  return may_go_by_branch && follows_branch ? frequency_of_block(function, at - 1, false) / 2 : 0;
}

// A quick instruction stands for a slower one that it may have retired with.
double weight_of_way(const Landings& function, size_t last, double more_frequency) {
  const isa::FlowGraph& flow = *function.flow;
  double cost = habits_of(flow[last]).cost;
  for (size_t at = last; cost == 1 && last - at < longest_shadow && flow.continues_block(at);
       --at) {
    const RetirementHabits& before = habits_of(flow[at - 1]);
    if (last - at < before.shadow) cost = before.cost;
  }
  return cost * (frequency_of_block(function, last) + more_frequency + unseen_frequency);
}

std::vector<Way> weighed_ways(const Landings& function, const std::vector<size_t>& instructions) {
  std::vector<Way> ways;
  ways.reserve(instructions.size());
  for (const size_t index : instructions)
    ways.push_back({index, weight_of_way(function, index, 0)});
  return heaviest_as_shares(std::move(ways));
}

}  // namespace

const RetirementHabits& habits_of(const isa::Operation& operation) {
  return habits_by_latency[static_cast<size_t>(operation.latency)];
}

Landings Landings::of(const binary::Symbol* function, std::shared_ptr<const isa::FlowGraph> flow,
                      std::vector<double> samples) {
  Landings landings{function, std::move(flow), std::move(samples)};
  landings.switches = weighed_ways(landings, landings.flow->indirect_jumps());
  return landings;
}

double Landings::frequency_at(size_t index) const { return frequency_of_block(*this, index); }

std::vector<Way> Landings::ways_into(size_t index) const {
  if (flow->continues_block(index)) return {{index - 1, 1}};
  if (flow->is_switch_case(index)) return switches;
  std::vector<Way> ways;
  for (const size_t from : flow->predecessors(index)) {
    // A loop is repeated far more often than it is entered.
    const bool repeats = from >= index && (*flow)[from].flow == isa::Flow::conditional_jump;
    ways.push_back({from, weight_of_way(*this, from, repeats ? samples[index] / 8 : 0)});
  }
  if (index == 0) ways.push_back({Way::outside, unseen_frequency});
  return heaviest_as_shares(std::move(ways));
}

std::vector<Way> Landings::returns() const { return weighed_ways(*this, flow->returns()); }

double Landings::mispredictions(size_t branch, size_t side) const {
  const isa::FlowGraph& code = *flow;
  if (!code[branch].is_direct) return 0;
  const std::optional<size_t> other =
      side == branch + 1 ? code.starting_at(*code[branch].target()) : branch + 1;
  if (!other || *other == code.size()) return 0;
  double seen = code[*other].flow == isa::Flow::onward
                    ? behind(*other) * habits_of(code[*other]).promptness
                    : 0;
  for (const auto& [from, share] : ways_into(*other)) {
    if (from == branch) seen += samples[*other] * share;
  }
  // With few samples the other side shows nothing, and a quick instruction is still no cause.
  return 2 * (seen + (code[side].latency == isa::Latency::quick ? 1 : 0));
}

}  // namespace hotline::analysis

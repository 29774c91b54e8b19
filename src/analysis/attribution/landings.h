#pragma once

#include <memory>
#include <vector>

#include "binary/module.h"
#include "isa/flow_graph.h"

namespace hotline::analysis {

// What is expected of the instructions of one isa::Latency.
struct RetirementHabits {
  double cost;    // Of running it once, where a quick one costs 1.
  size_t shadow;  // So many quick instructions after it may retire with it.
  // From each of those it takes up to so many times the samples that landed just behind it.
  double greed;
  // If it is the first after a branch: the part of its samples that is taken for waiting to start.
  double promptness;
};
constexpr size_t longest_shadow = 4;
const RetirementHabits& habits_of(const isa::Operation& operation);

// An instruction that may have run just before another, and how likely it is to have been the one.
struct Way {
  // Stands for the call, among the ways into a function's first instruction.
  static constexpr size_t outside = SIZE_MAX;

  size_t from = 0;
  double share = 0;
};

// A function, the timer samples that landed on each of its instructions, and what those say about
// how it ran.
struct Landings {
  const binary::Symbol* function = nullptr;
  std::shared_ptr<const isa::FlowGraph> flow;
  std::vector<double> samples;
  std::vector<Way> switches;  // The ways into each of their cases, which are the same for all.

  static Landings of(const binary::Symbol* function, std::shared_ptr<const isa::FlowGraph> flow,
                     std::vector<double> samples);

  double behind(size_t index) const { return index + 1 < samples.size() ? samples[index + 1] : 0; }

  // In samples: what a cheap instruction gets in the block, up to this one.
  double frequency_at(size_t index) const;

  // The shares add up to one, unless there is no way. Each way is weighed by how slow it can be,
  // and by how often it seems to run.
  std::vector<Way> ways_into(size_t index) const;
  std::vector<Way> returns() const;

  // How many samples at the start of `side` are explained by mispredictions of `branch`. A branch
  // is mispredicted about as often each way, so this goes by the other side.
  double mispredictions(size_t branch, size_t side) const;
};

}  // namespace hotline::analysis

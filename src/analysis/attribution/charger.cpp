#include "analysis/attribution/charger.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <span>
#include <tuple>

#include "analysis/calls/address_order.h"
#include "base/parallel.h"
#include "records/event_stacks.h"

namespace hotline::analysis {

// An address at which samples of one timer landed.
struct LandingSpot {
  profile::Frame frame;
  profile::MetricIndex metric = 0;
  double samples = 0;
  const binary::Symbol* function = nullptr;
  std::vector<Cause> causes;  // Empty if the samples stay where they are.
  std::vector<double> owed;   // To each cause, by the counts that have been dealt out so far.
};

namespace {

using profile::Count;
using profile::Frame;
using profile::StackId;
using profile::StackNode;

constexpr u64 largest_charged_function = u64{16} << 20;
constexpr u32 no_spot = ~u32{0};

using Spots = std::span<LandingSpot*>;

// The runs of neighbours that `key` does not tell apart.
template <typename Key>
std::vector<Spots> runs_of(Spots spots, const Key& key) {
  std::vector<Spots> runs;
  for (; !spots.empty(); spots = spots.subspan(runs.back().size())) {
    const auto differs = [&](const LandingSpot* spot) { return key(*spot) != key(*spots.front()); };
    runs.emplace_back(spots.begin(), std::ranges::find_if(spots, differs));
  }
  return runs;
}

auto timer_and_module(const LandingSpot& spot) { return std::pair(spot.metric, spot.frame.module); }

std::shared_ptr<const isa::FlowGraph> decode_function(const binary::Module& module,
                                                      const binary::Symbol& function) {
  const Lookup<ByteBuffer> code =
      module.read_code(function.start, std::min(function.size, largest_charged_function));
  return std::make_shared<isa::FlowGraph>(module.architecture(), code ? Bytes(*code) : Bytes(),
                                          function.start);
}

}  // namespace

class Charger::Pass {
 public:
  Pass(Charger& charger, const profile::Snapshot& sampled) : charger_(charger), sampled_(sampled) {}

  // False if no sample moves.
  bool find_causes(const Choice& choice, Reach reach) {
    choose_modules(choice);
    collect_spots();
    std::vector<LandingSpot*> spots;
    const auto frame_at = [this](size_t number) -> const Frame& { return spots_[number].frame; };
    for (const u32 number : numbers_by_address(spots_.size(), frame_at)) {
      spots.push_back(&spots_[number]);
    }
    if (sampled_.metric_count() > 1) std::ranges::stable_sort(spots, {}, &LandingSpot::metric);
    const std::vector<Spots> modules = runs_of(spots, timer_and_module);
    std::vector<std::vector<Landings>> functions(modules.size());
    parallel_for(modules.size(), [&](size_t index, size_t /*worker*/) {
      std::vector<LandingSpot*> chosen = choose_among_spots(modules[index]);
      functions[index] = find_causes_in(chosen, reach);
    });
    // Functions that no longer have samples are forgotten.
    charger_.decoded_.clear();
    for (const Landings& landings : std::views::join(functions)) {
      charger_.decoded_[landings.function] = landings.flow;
    }
    return std::ranges::any_of(spots_,
                               [](const LandingSpot& spot) { return !spot.causes.empty(); });
  }

  // The stacks of the sampled snapshot keep their ids.
  profile::Snapshot recount() {
    // With room for some more, the tables need not be moved again.
    charged_.stacks.reserve(sampled_.stacks.size() * 3 / 2);
    charged_.counts.reserve(sampled_.counts.size() * 3 / 2);
    charged_ = sampled_;
    charged_.counts.clear();
    for (Count count : sampled_.counts) {
      LandingSpot* spot = spot_to_move(count);
      if (spot == nullptr) charged_.counts.push_back(count);
      while (spot != nullptr && count.weight.samples > 0) {
        charged_.counts.push_back(deal(*spot, count, true));
      }
    }
    charged_.timeline = {};
    charged_.timeline.append(sampled_.timeline, [this](Count count) {
      LandingSpot* spot = spot_to_move(count);
      return spot != nullptr ? deal(*spot, count, false) : count;
    });
    return std::move(charged_);
  }

 private:
  // The first look into a module loads it, so they are taken side by side.
  void choose_modules(const Choice& choice) {
    std::vector<binary::ModuleId> sampled;
    for (const Count& count : sampled_.counts) {
      const binary::ModuleId id = sampled_.leaf_of(count).module;
      if (static_cast<size_t>(id) >= extents_.size()) extents_.resize(static_cast<size_t>(id) + 1);
      if (std::exchange(extent_of(id), Extent::all) == Extent::none) sampled.push_back(id);
    }
    parallel_for(sampled.size(), [&](size_t index, size_t /*worker*/) {
      const binary::ModuleId id = sampled[index];
      extent_of(id) =
          binary::ModuleTable::is_runtime(id) ? Extent::none : choice((*sampled_.modules)[id]);
    });
  }

  Extent& extent_of(binary::ModuleId module) { return extents_[static_cast<size_t>(module)]; }

  void collect_spots() {
    spot_by_stack_.resize(sampled_.metric_count());
    for (profile::MetricIndex metric = 0; metric < spot_by_stack_.size(); ++metric) {
      const records::Event* event = sampled_.metric(metric).event;
      if (event != nullptr && event->is_clock()) {
        spot_by_stack_[metric].resize(sampled_.stacks.size(), no_spot);
      }
    }
    FlatMap<std::pair<profile::MetricIndex, Frame>, u32> numbers;
    for (const Count& count : sampled_.counts) {
      if (spot_by_stack_[count.metric].empty()) continue;
      u32& number = spot_by_stack_[count.metric][count.stack];
      if (number == no_spot) {
        const Frame& leaf = sampled_.leaf_of(count);
        if (extent_of(leaf.module) == Extent::none) continue;
        number = numbers.try_emplace({count.metric, leaf}, spots_.size()).first->second;
        if (number == spots_.size()) spots_.push_back({leaf, count.metric});
      }
      spots_[number].samples += count.weight.samples;
    }
  }

  std::vector<LandingSpot*> choose_among_spots(Spots spots) {
    std::vector<LandingSpot*> chosen;
    const binary::Module& module = sampled_.module_of(spots.front()->frame);
    for (LandingSpot* spot : spots) {
      if (spot->frame.is_return || spot->samples <= 0) continue;
      const std::optional<ElfAddress> address = module.address_of(spot->frame.offset);
      if (!address || (extent_of(module.id()) != Extent::all && !module.line_at(*address)))
        continue;
      spot->function = module.function_at(*address);
      if (spot->function != nullptr) chosen.push_back(spot);
    }
    return chosen;
  }

  std::optional<size_t> instruction_at(const LandingSpot& spot, const isa::FlowGraph& flow) const {
    return flow.starting_at(*sampled_.module_of(spot.frame).address_of(spot.frame.offset));
  }

  // The spots are those of one function.
  Landings landings_of(Spots spots) const {
    const LandingSpot& first = *spots.front();
    const auto known = charger_.decoded_.find(first.function);
    auto flow = known != charger_.decoded_.end()
                    ? known->second
                    : decode_function(sampled_.module_of(first.frame), *first.function);
    std::vector<double> samples(flow->size());
    for (const LandingSpot* spot : spots) {
      if (const auto index = instruction_at(*spot, *flow)) samples[*index] += spot->samples;
    }
    return Landings::of(first.function, std::move(flow), std::move(samples));
  }

  // The spots are those of one module.
  std::vector<Landings> find_causes_in(Spots spots, Reach reach) const {
    std::vector<Spots> runs = runs_of(spots, std::mem_fn(&LandingSpot::function));
    std::ranges::stable_sort(runs, {}, [](Spots run) { return run.front()->function->start; });
    std::vector<Landings> functions(runs.size());
    parallel_for(runs.size(), [&](size_t number, size_t /*worker*/) {
      functions[number] = landings_of(runs[number]);
    });
    const CauseFinder finder(functions, reach);
    parallel_for(runs.size(), [&](size_t number, size_t /*worker*/) {
      const Landings& function = functions[number];
      for (LandingSpot* spot : runs[number]) {
        const std::optional<size_t> index = instruction_at(*spot, *function.flow);
        if (!index) continue;
        spot->causes = finder.causes_of(function, *index);
        spot->samples = function.samples[*index];
        spot->owed.resize(spot->causes.size());
      }
    });
    return functions;
  }

  // Notes what each of the spot's causes is owed for the count.
  LandingSpot* spot_to_move(const Count& count) {
    const std::vector<u32>& numbers = spot_by_stack_[count.metric];
    if (numbers.empty() || numbers[count.stack] == no_spot || count.weight.samples <= 0) return {};
    LandingSpot& spot = spots_[numbers[count.stack]];
    for (size_t index = 0; index < spot.causes.size(); ++index) {
      spot.owed[index] += count.weight.samples * spot.causes[index].samples / spot.samples;
    }
    return spot.causes.empty() ? nullptr : &spot;
  }

  // Takes from `count` whole samples for the cause that is owed most. Most counts with stacks have
  // one sample, so the shares come right only over all the counts of a spot.
  Count deal(LandingSpot& spot, Count& count, bool may_split) {
    const auto most = std::ranges::max_element(spot.owed);
    const double samples = std::max(1.0, std::floor(*most));
    Count part = count;
    if (may_split && samples < count.weight.samples) {
      part.weight = {samples, std::floor(count.weight.period * samples / count.weight.samples)};
    }
    count.weight.samples -= part.weight.samples;
    count.weight.period -= part.weight.period;
    *most -= part.weight.samples;
    part.stack = intern(leaf_for(count, spot.causes[most - spot.owed.begin()]));
    return part;
  }

  StackNode leaf_for(const Count& count, const Cause& cause) {
    const auto [landing, caller] = sampled_.stacks[count.stack];
    const binary::Module& module = sampled_.module_of(landing);
    StackNode leaf{landing, caller};
    leaf.frame.offset = module.offset_of(cause.address).value_or(landing.offset);
    if (caller == profile::empty_stack || cause.link == Cause::Link::same_function) return leaf;
    if (cause.link == Cause::Link::callee) {
      Frame call = landing;
      call.is_return = true;
      return {leaf.frame, intern({call, caller})};
    }
    // At a function's start, a chain of frame pointers has yet to gain the direct caller.
    if (!records::has_dwarf_stacks(*sampled_.metric(count.metric).event)) return leaf;
    const StackNode& call = sampled_.stacks[caller];
    const bool is_at_hand = call.frame.is_return && call.frame.module == landing.module;
    return is_at_hand ? call : sampled_.stacks[count.stack];
  }

  StackId intern(const StackNode& node) {
    const auto [known, is_new] = new_stacks_.try_emplace(node, charged_.stacks.size());
    if (is_new) charged_.stacks.push_back(node);
    return known->second;
  }

  Charger& charger_;
  const profile::Snapshot& sampled_;
  std::vector<Extent> extents_;  // By module.
  std::vector<LandingSpot> spots_;
  std::vector<std::vector<u32>> spot_by_stack_;  // For each metric. Empty unless it is a timer.
  profile::Snapshot charged_;
  FlatMap<StackNode, StackId> new_stacks_;
};

profile::SharedSnapshot Charger::charge(const profile::SharedSnapshot& snapshot,
                                        const Choice& choice, Reach reach) {
  Pass pass(*this, *snapshot);
  if (!pass.find_causes(choice, reach)) return snapshot;
  return std::make_shared<profile::Snapshot>(pass.recount());
}

}  // namespace hotline::analysis

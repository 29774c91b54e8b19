// A timer's interrupt is taken when an instruction retires, and the sample has the address of the
// next one. So the cause is usually the instruction that ran just before. There are four
// exceptions, and the samples of the neighbours tell how large each is.
//
//         div  %r8
//   62%   mov  %rax,%rcx      1. Quick instructions retire together with a slow one before them.
//         add  %rsi,%rcx
//   31%   test $1,%cl         <- also the division's
//         jne  odd
//         xor  %rcx,%rdx      2. After a mispredicted branch the processor is empty, and the
//    3%   ...                    interrupt waits for the first instruction on the right path. A
//   odd:  add  $3,%rdx           branch is mispredicted about as often each way, so it is to blame
//    3%   ...                    only for what the other way has too.
//
// 3. A jump target has several instructions before it. Each is weighed by how slow it can be, and
// by how often it seems to run.
//
// 4. Some instructions are interrupted before they retire: a long division, a string copy, a store
// that finds no room in the store buffer. They take what is too much for a quick one before them.

#include "analysis/attribution/causes.h"

#include <algorithm>
#include <span>

namespace hotline::analysis {
namespace {

using isa::Flow;
using isa::Latency;

constexpr size_t most_likely_callers = 4;
// Finer shares than this are not followed up.
constexpr double least_share = 0.01;

}  // namespace

// Shares out the samples of one address, within one function.
class CauseFinder::Inquiry {
 public:
  Inquiry(const CauseFinder& finder, const Landings& function, Cause::Link link,
          std::vector<Cause>& causes)
      : finder_(finder), function_(function), flow_(*function.flow), link_(link), causes_(causes) {}

  void explain(size_t landing) {
    const double samples = function_.samples[landing];
    const std::vector<Way> ways = function_.ways_into(landing);
    if (ways.empty()) charge(landing, samples);
    for (const auto& [from, share] : ways) {
      if (from == Way::outside) {
        blame_caller(samples * share);
      } else if (flow_[from].flow == Flow::call) {
        blame_callee(from, samples * share);
      } else {
        blame_last(from, landing, samples * share);
      }
    }
  }

 private:
  void add(Cause cause) {
    if (cause.samples <= 0) return;
    const auto known = std::ranges::find_if(causes_, [&](const Cause& other) {
      return other.address == cause.address && other.link == cause.link;
    });
    if (known == causes_.end()) return causes_.push_back(cause);
    known->samples += cause.samples;
  }

  // Returns `samples`.
  double charge(size_t index, double samples) {
    add({flow_[index].address, link_, samples});
    return samples;
  }

  // `last` was the last instruction to retire.
  void blame_last(size_t last, size_t landing, double samples) {
    if (flow_[last].flow == Flow::conditional_jump) {
      samples -= charge(last, std::min(samples, function_.mispredictions(last, landing)));
    } else if (flow_[last].flow == Flow::jump && !flow_[last].is_direct) {
      samples -= charge(last, samples);
    }
    samples -= blame_transfers_to(last, samples);
    const size_t awaited = flow_.awaited(last);
    if (flow_[awaited].latency != Latency::quick) {
      charge(awaited, samples);
    } else {
      samples -= blame_slower_before(last, samples, 1, 1);
      charge(last, samples - blame_stalled(last, landing, samples));
    }
  }

  // Returns what it charged: whatever is too much for `quick`, if the next one can stall.
  double blame_stalled(size_t quick, size_t next, double samples) {
    constexpr double by_chance = 2;
    if (next != quick + 1 || flow_[next].latency < Latency::memory) return 0;
    return charge(next, std::max(samples - 2 * function_.frequency_at(quick) - by_chance, 0.0));
  }

  // `first` may be the first instruction on a path that was not foreseen. Returns what it charged.
  double blame_transfers_to(size_t first, double samples) {
    const Latency latency = flow_[first].latency;
    if (flow_.continues_block(first) || latency == Latency::slow) return 0;
    double left = samples;
    for (const auto& [from, share] : function_.ways_into(first)) {
      if (from == Way::outside) {
        if (latency == Latency::quick) left -= blame_caller(std::min(left, samples * share));
      } else if (flow_[from].flow == Flow::conditional_jump) {
        left -= charge(from, std::min(left, function_.mispredictions(from, first)));
      } else if (flow_[from].flow == Flow::jump && !flow_[from].is_direct &&
                 latency != Latency::memory) {
        left -= charge(from, std::min(left, samples * share));
      }
    }
    return samples - left;
  }

  // `quick` may have retired together with one that ran `distance` instructions before the last.
  // Returns what it charged.
  double blame_slower_before(size_t quick, double samples, double part, size_t distance) {
    if (part < least_share || distance > longest_shadow) return 0;
    double charged = 0;
    for (const auto& [from, share] : function_.ways_into(quick)) {
      if (from == Way::outside || flow_[from].flow == Flow::call) continue;
      const RetirementHabits& habits = habits_of(flow_[from]);
      if (flow_[from].latency == Latency::quick) {
        charged += blame_slower_before(from, samples, part * share, distance + 1);
      } else if (distance <= habits.shadow) {
        charged += charge(
            from, std::min(samples * part * share, habits.greed * (function_.behind(from) + 1)));
      }
    }
    return charged;
  }

  // The last instruction to retire was a return. If it is not known which, the call stands for it.
  void blame_callee(size_t call, double samples) {
    const std::optional<ElfAddress> target = flow_[call].target();
    const Landings* callee = target ? finder_.function_starting_at(*target) : nullptr;
    const std::vector<Way> returns = callee ? callee->returns() : std::vector<Way>();
    if (returns.empty()) charge(call, samples);
    for (const auto& [last, share] : returns) {
      Inquiry inner(finder_, *callee, Cause::Link::callee, causes_);
      inner.charge(last, samples * share - inner.blame_slower_before(last, samples * share, 1, 1));
    }
  }

  // Returns `samples`.
  double blame_caller(double samples) {
    const binary::Symbol& function = *function_.function;
    // The cold part of a function is entered by a jump from the rest of it.
    if (finder_.reach_ == Reach::within_functions ||
        function.linkage_name.find(".cold") != std::string_view::npos) {
      return charge(0, samples);
    }
    std::span<const CallSite> sites =
        std::ranges::equal_range(finder_.direct_calls_, function.start, {}, &CallSite::callee);
    if (sites.empty()) sites = finder_.indirect_calls_;
    double heat = 0;
    for (const CallSite& site : sites) heat += site.heat;
    // A call that ran often enough to explain them has samples around it too.
    const double explained = std::min(samples, 4 * heat);
    for (const CallSite& site : sites) {
      add({site.address, Cause::Link::likely_caller, explained * site.heat / heat});
    }
    add({function.start, Cause::Link::unknown_caller, samples - explained});
    return samples;
  }

  const CauseFinder& finder_;
  const Landings& function_;
  const isa::FlowGraph& flow_;
  Cause::Link link_;
  std::vector<Cause>& causes_;
};

CauseFinder::CauseFinder(const std::vector<Landings>& functions, Reach reach)
    : functions_(functions), reach_(reach) {
  if (reach == Reach::within_functions) return;
  double all_indirect = 0;
  for (const auto& [function, flow, samples, switches] : functions) {
    for (size_t index = 0; index < flow->size(); ++index) {
      const isa::Operation& call = (*flow)[index];
      if (call.flow != Flow::call) continue;
      CallSite site{call.target().value_or(ElfAddress()), call.address};
      for (size_t near = index - std::min<size_t>(index, 2);
           near < std::min(index + 3, samples.size()); ++near) {
        site.heat += samples[near];
      }
      if (site.heat > 0) (call.is_direct ? direct_calls_ : indirect_calls_).push_back(site);
      if (!call.is_direct) all_indirect += site.heat;
    }
  }
  std::ranges::stable_sort(direct_calls_, {}, &CallSite::callee);

  std::ranges::stable_sort(indirect_calls_, std::greater(), &CallSite::heat);
  indirect_calls_.resize(std::min(indirect_calls_.size(), most_likely_callers));
  double kept = 0;
  for (const CallSite& site : indirect_calls_) kept += site.heat;
  if (kept < 0.8 * all_indirect) indirect_calls_.clear();
}

const Landings* CauseFinder::function_starting_at(ElfAddress address) const {
  if (reach_ == Reach::within_functions) return nullptr;
  const auto start_of = [](const Landings& one) { return one.function->start; };
  const auto found = std::ranges::lower_bound(functions_, address, {}, start_of);
  return found != functions_.end() && start_of(*found) == address ? &*found : nullptr;
}

std::vector<Cause> CauseFinder::causes_of(const Landings& function, size_t instruction) const {
  std::vector<Cause> causes;
  Inquiry(*this, function, Cause::Link::same_function, causes).explain(instruction);
  return causes;
}

}  // namespace hotline::analysis

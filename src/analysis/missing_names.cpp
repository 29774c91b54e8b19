#include "analysis/missing_names.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace hotline::analysis {
namespace {

// Adds up the samples that lack something, by object.
class MissingTally {
 public:
  MissingTally(const profile::Snapshot& snapshot, bool lines)
      : snapshot_(snapshot), lines_(lines), naming_(snapshot.stacks.size(), Named::not_asked) {}

  void add(const profile::Count& count) {
    if (count.stack == profile::empty_stack) return;
    for (profile::StackId stack = count.stack; stack != profile::empty_stack;
         stack = snapshot_.stacks[stack].caller) {
      if (!is_named(stack)) charge(Missing::What::names, snapshot_.stacks[stack].frame, count);
    }
    const profile::Frame& leaf = snapshot_.leaf_of(count);
    if (lines_ && is_named(count.stack) && !has_line(leaf)) {
      charge(Missing::What::lines, leaf, count);
    }
  }

  std::vector<Missing> explain(double all_samples) const {
    std::vector<Missing> list;
    for (const auto& [key, gap] : gaps_) {
      const Missing::What what = std::get<Missing::What>(key);
      const binary::Module& module = *gap.module;
      const auto why = what == Missing::What::names ? module.why_no_names() : module.why_no_lines();
      if (!why || gap.samples + gap.through_callers <= 0) continue;
      list.push_back({what, module.name(), module.path(), gap.samples,
                      100 * gap.samples / all_samples, *why,
                      100 * gap.through_callers / all_samples});
    }
    std::ranges::stable_sort(list, {}, [](const Missing& one) {
      return std::tuple(one.what, -one.samples, -one.callers_percent);
    });
    return list;
  }

 private:
  enum class Named : u8 { not_asked, yes, no };
  struct Gap {
    const binary::Module* module = nullptr;
    const profile::Count* last_charged = nullptr;
    double samples = 0;
    double through_callers = 0;
  };

  bool is_named(profile::StackId stack) {
    if (naming_[stack] == Named::not_asked) {
      const profile::Frame& frame = snapshot_.stacks[stack].frame;
      const binary::Symbol* function =
          snapshot_.module_of(frame).function_at_offset(frame.code_offset());
      naming_[stack] =
          function != nullptr && !function->linkage_name.empty() ? Named::yes : Named::no;
    }
    return naming_[stack] == Named::yes;
  }

  // The linker writes PLT stubs, so they have no source to miss. Nor has a runtime's own work.
  bool has_line(const profile::Frame& frame) const {
    const binary::Module& module = snapshot_.module_of(frame);
    const ElfAddress address = *module.address_of(frame.code_offset());
    if (module.line_at(address) || module.kind() == binary::ModuleKind::runtime) return true;
    const binary::Symbol* function = module.function_at(address);
    return function != nullptr && function->linkage_name.ends_with("@plt");
  }

  // One object may be several modules, as the pieces of a jitdump are.
  void charge(Missing::What what, const profile::Frame& frame, const profile::Count& count) {
    const binary::Module& module = snapshot_.module_of(frame);
    const bool is_jit = module.kind() == binary::ModuleKind::jit;
    Gap& gap = gaps_[{what, is_jit ? binary::ModuleId{} : module.id(), module.path()}];
    if (gap.module == nullptr) gap.module = &module;
    if (std::exchange(gap.last_charged, &count) == &count) return;
    (&frame == &snapshot_.leaf_of(count) ? gap.samples : gap.through_callers) +=
        count.weight.samples;
  }

  const profile::Snapshot& snapshot_;
  bool lines_;
  std::vector<Named> naming_;  // By stack.
  std::map<std::tuple<Missing::What, binary::ModuleId, std::string_view>, Gap> gaps_;
};

}  // namespace

std::vector<Missing> find_missing_names(const profile::Snapshot& snapshot,
                                        const MissingNamesQuery& query) {
  FilterCache filter(*snapshot.modules, query.filter);
  MissingTally tally(snapshot, query.lines);
  double all_samples = 0;
  for (const profile::Count& count : snapshot.counts) {
    if (!query.metrics.empty() && std::ranges::count(query.metrics, count.metric) == 0) continue;
    all_samples += count.weight.samples;
    if (filter.admits(snapshot, count)) tally.add(count);
  }
  return tally.explain(all_samples);
}

}  // namespace hotline::analysis

#include "analysis/diff/stable_names.h"

#include <algorithm>
#include <tuple>

#include "binary/linkage_name.h"
#include "profile/merging.h"

namespace hotline::analysis {
namespace {

using SampledObjects = std::map<std::string_view, std::vector<const binary::Module*>>;

// Of the functions that either has. Every program has a few of the C runtime's.
constexpr double least_common_functions = 0.4;

std::string_view name_in_any_run(const binary::Module& module) {
  return module.kind() == binary::ModuleKind::jit ? "[JIT]" : std::string_view(module.name());
}

SampledObjects sampled_objects(const profile::Snapshot& snapshot) {
  SampledObjects objects;
  for (const binary::ModuleId id : profile::modules_in({&snapshot, 1})) {
    const binary::Module& module = (*snapshot.modules)[id];
    objects[name_in_any_run(module)].push_back(&module);
  }
  return objects;
}

using FunctionSets = std::map<std::string_view, FlatSet<std::string_view>>;

FunctionSets functions_of_lone_files(const SampledObjects& objects, const SampledObjects& others) {
  FunctionSets sets;
  for (const auto& [name, modules] : objects) {
    if (others.contains(name) || modules.front()->kind() != binary::ModuleKind::file) continue;
    for (const binary::Symbol* function : modules.front()->functions()) {
      if (!function->linkage_name.empty()) {
        sets[name].insert(binary::without_clone_suffix(function->linkage_name));
      }
    }
  }
  return sets;
}

std::map<std::string_view, std::string_view> pair_by_functions(const FunctionSets& old_files,
                                                               const FunctionSets& new_files) {
  FlatMap<std::string_view, std::vector<std::string_view>> owners;
  for (const auto& [file, functions] : new_files) {
    for (const std::string_view function : functions) owners[function].push_back(file);
  }
  std::vector<std::tuple<double, std::string_view, std::string_view>> candidates;
  for (const auto& [file, functions] : old_files) {
    std::map<std::string_view, double> common;
    for (const std::string_view function : functions) {
      for (const std::string_view owner : owners[function]) ++common[owner];
    }
    for (const auto& [other, both] : common) {
      const auto sum = static_cast<double>(functions.size() + new_files.at(other).size());
      const double likeness = both / (sum - both);
      if (likeness >= least_common_functions) candidates.emplace_back(-likeness, file, other);
    }
  }
  std::ranges::sort(candidates);
  std::map<std::string_view, std::string_view> pairs;
  std::set<std::string_view> taken;
  for (const auto& [unlikeness, file, other] : candidates) {
    if (!pairs.contains(file) && taken.insert(other).second) pairs[file] = other;
  }
  return pairs;
}

bool are_one_build(const std::vector<const binary::Module*>& modules, const BuildId& id) {
  return !id.empty() && std::ranges::all_of(modules, [&](const binary::Module* module) {
    return module->fingerprint() == id;
  });
}

}  // namespace

StableNames::StableNames(const BySide<profile::SharedSnapshot>& snapshots) {
  const SampledObjects before = sampled_objects(*snapshots[old_side]);
  const SampledObjects after = sampled_objects(*snapshots[new_side]);
  renamed_ = pair_by_functions(functions_of_lone_files(before, after),
                               functions_of_lone_files(after, before));
  for (const auto& [old_name, modules] : before) {
    const auto same = after.find(object(old_side, *modules.front()));
    const BuildId id = modules.front()->fingerprint();
    if (same != after.end() && are_one_build(modules, id) && are_one_build(same->second, id)) {
      unchanged_.insert(same->first);
    }
  }
}

std::string_view StableNames::object(Side side, const binary::Module& module) const {
  const std::string_view name = name_in_any_run(module);
  const auto renamed = side == old_side ? renamed_.find(name) : renamed_.end();
  return renamed == renamed_.end() ? name : renamed->second;
}

std::string_view StableNames::function(Side side, const NamedFrame& code) const {
  const bool is_an_address =
      !code.inlined && code.symbol != nullptr && code.symbol->linkage_name.empty();
  if (code.function.empty() || (is_an_address && !is_unchanged(object(side, *code.module)))) {
    return "[unknown]";
  }
  return code.shown().identity() != nullptr ? functions_.name_of(code.shown()) : code.function;
}

bool StableNames::tell_apart(const BySide<FrameNames>& frames) {
  bool changed = false;
  for (const Side side : both_sides) {
    for (u32 number = 0; number < frames[side].size(); ++number) {
      for (const NamedFrame& code : frames[side].numbered(number)) {
        const std::string_view its_object = object(side, *code.module);
        functions_.add(code.shown(), its_object);
        changed |= files_.add(*code.module, code.file, is_unchanged(its_object) ? new_side : side);
      }
    }
  }
  return functions_.update() || changed;
}

}  // namespace hotline::analysis

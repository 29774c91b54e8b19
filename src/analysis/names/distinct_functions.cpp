#include "analysis/names/distinct_functions.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/names/distinct_files.h"
#include "analysis/names/parameter_lists.h"
#include "binary/linkage_name.h"

namespace hotline::analysis {

// How a qualifier's values are found.
enum class DistinctFunctions::Step { each_alone, objects, parts, units, files, positions };

namespace {

using Remarks = std::vector<std::optional<std::string>>;

// A name with no object is taken to be the program's, and failing that, a library's.
int rank_of_object(const binary::Module& module) {
  if (module.is_in_kernel()) return 2;
  return module.kind() == binary::ModuleKind::file && !module.is_library() ? 0 : 1;
}

Remarks object_remarks(const std::vector<ShownFunction>& functions, Beside beside) {
  // In a stack, the frame that a function was inlined into already says where it is.
  const auto has_object = [&](const ShownFunction& one) {
    return one.inlined == nullptr || beside != Beside::nothing;
  };
  std::map<int, std::set<std::string_view>> by_rank;
  for (const ShownFunction& function : functions) {
    if (has_object(function))
      by_rank[rank_of_object(*function.module)].insert(function.module->name());
  }
  Remarks remarks;
  for (const ShownFunction& function : functions) {
    const auto is_alone_in_front = [&] {
      return by_rank.begin()->second == std::set<std::string_view>{function.module->name()};
    };
    remarks.push_back(!has_object(function) ? std::optional<std::string>()
                      : is_alone_in_front() ? ""
                                            : as_remark(function.module->name()));
  }
  return remarks;
}

Remarks file_remarks(const std::vector<ShownFunction>& functions, bool across_builds) {
  DistinctFiles files;
  std::vector<std::string_view> paths;
  for (const ShownFunction& function : functions) {
    paths.push_back(definition_of(function).file);
    const bool is_other_build =
        across_builds && function.module->fingerprint() != functions.front().module->fingerprint();
    files.add(*function.module, paths.back(), is_other_build ? 1 : 0);
  }
  Remarks remarks(functions.size());
  for (size_t index = 0; index < paths.size(); ++index) {
    if (!paths[index].empty())
      remarks[index] = as_remark(files.name_of(*functions[index].module, paths[index]));
  }
  return remarks;
}

// An edit moves lines and columns. Where two builds have as many functions of a name, those are
// paired in order, and called by their positions in the build that was added last.
Remarks position_remarks(const std::vector<ShownFunction>& functions, Qualifier qualifier,
                         bool across_builds) {
  std::map<const binary::Module*, std::set<u32>> by_module;
  std::vector<u32> positions;
  for (const ShownFunction& function : functions) {
    positions.push_back(position_of(function, qualifier));
    if (positions.back() != 0) by_module[function.module].insert(positions.back());
  }
  const std::set<u32>& latest = by_module[functions.back().module];
  Remarks remarks(functions.size());
  for (size_t index = 0; index < positions.size(); ++index) {
    if (positions[index] == 0) continue;
    const binary::Module& module = *functions[index].module;
    const std::set<u32>& own = by_module[&module];
    const bool is_paired = across_builds && own.size() == latest.size() &&
                           module.fingerprint() != functions.back().module->fingerprint();
    const u32 position =
        is_paired
            ? *std::next(latest.begin(), std::distance(own.begin(), own.find(positions[index])))
            : positions[index];
    remarks[index] = position_remark(qualifier, position);
  }
  return remarks;
}

// The instances of a generic Rust function are written in one place, and finding that out would
// read the debug information of most Rust programs. Only its closures are worth that.
bool are_instances_of_one_function(const std::vector<ShownFunction>& functions) {
  return std::ranges::all_of(functions, [](const ShownFunction& one) {
    const std::string_view name = one.linkage_name();
    return !binary::rust_hash(name).empty() && name.find("closure") == name.npos;
  });
}

}  // namespace

DistinctFunctions DistinctFunctions::across_builds() {
  DistinctFunctions names(Beside::object);
  names.across_builds_ = true;
  return names;
}

std::string_view DistinctFunctions::base_name_of(const ShownFunction& function) const {
  const std::string_view name = function.plain_name();
  const bool ends_in_suffix = across_builds_ && name.ends_with(function.linkage_name());
  return ends_in_suffix ? binary::without_clone_suffix(name) : name;
}

void DistinctFunctions::add(const ShownFunction& function, std::string_view object) {
  const binary::Module& module = *function.module;
  // A runtime compiles one function again and again.
  const bool is_compilation =
      module.kind() == binary::ModuleKind::jit && function.inlined == nullptr;
  if (function.identity() == nullptr || is_compilation) return;
  if (!added_.insert(function.identity()).second) return;
  if (beside_ == Beside::object && !across_builds_) object = module.name();
  if (beside_ == Beside::mode && module.is_in_kernel()) object = "kernel";
  const GroupKey key{base_name_of(function), object};
  std::vector<ShownFunction>& group = groups_[key];
  group.push_back(function);
  // A part that is alone in both builds still has to say that it is one.
  if (group.size() > 1 || across_builds_) outdated_.insert(key);
}

bool DistinctFunctions::update() {
  bool changed = false;
  for (const GroupKey& key : std::exchange(outdated_, {})) {
    std::vector<Member> members;
    for (const ShownFunction& function : groups_[key]) members.push_back({function});
    Members all;
    for (Member& member : members) all.push_back(&member);
    tell_apart(all, 0);
    for (auto& [function, qualifiers] : members) {
      std::string& suffix = qualifiers[static_cast<size_t>(Qualifier::suffix)];
      if (across_builds_ && suffix.empty() && key.first != function.plain_name()) {
        suffix = binary::part_suffix(function.linkage_name());
      }
      const std::string name = fmt::format("{}{}", key.first, fmt::join(qualifiers, ""));
      if (name == name_of(function)) continue;
      qualified_[function.identity()] = function.module->keep(name);
      changed = true;
    }
  }
  return changed;
}

std::string_view DistinctFunctions::name_of(const ShownFunction& function) const {
  const std::optional<std::string_view> qualified = qualified_name_of(function);
  return qualified ? *qualified : base_name_of(function);
}

std::optional<std::string_view> DistinctFunctions::qualified_name_of(
    const ShownFunction& function) const {
  const auto found = qualified_.find(function.identity());
  return found != qualified_.end() ? std::optional(found->second) : std::nullopt;
}

// Splits the members by the first step on which they differ, and goes on within each part.
void DistinctFunctions::tell_apart(const Members& members, size_t first_step) {
  using enum Qualifier;
  // Those that need no debug information come before those that do, where they are as telling.
  constexpr auto steps = std::to_array<std::pair<Step, Qualifier>>({{Step::objects, object},
                                                                    {Step::each_alone, build},
                                                                    {Step::each_alone, parameters},
                                                                    {Step::parts, suffix},
                                                                    {Step::each_alone, variant},
                                                                    {Step::units, file},
                                                                    {Step::files, file},
                                                                    {Step::positions, line},
                                                                    {Step::positions, column},
                                                                    {Step::each_alone, suffix},
                                                                    {Step::each_alone, linkage},
                                                                    {Step::each_alone, ordinal}});
  if (!have_to_differ(members)) return;
  for (size_t next = first_step; next < steps.size(); ++next) {
    const auto [step, qualifier] = steps[next];
    if (across_builds_ && (qualifier == object || qualifier == build)) continue;
    const Values values = values_for(members, step, qualifier);
    std::set<std::string_view> known;
    for (const std::optional<std::string>& value : values) {
      if (value) known.insert(*value);
    }
    if (known.size() < 2) continue;

    std::map<std::string, Members> parts;
    for (size_t index = 0; index < members.size(); ++index) {
      if (values[index])
        members[index]->qualifiers[static_cast<size_t>(qualifier)] = *values[index];
      parts[values[index].value_or("")].push_back(members[index]);
    }
    for (const auto& [value, part] : parts) tell_apart(part, next + 1);
    return;
  }
}

bool DistinctFunctions::have_to_differ(const Members& members) {
  if (!across_builds_ || members.size() < 2) return members.size() > 1;
  FlatSet<const binary::Module*> modules;
  return std::ranges::any_of(members, [&](const Member* member) {
    return !modules.insert(member->function.module).second ||
           (member != members.front() &&
            are_different_functions(members.front()->function, member->function));
  });
}

// For two builds. A function whose parameters or file have changed is still the same one, unless a
// build has them both.
bool DistinctFunctions::are_different_functions(const ShownFunction& one,
                                                const ShownFunction& other) {
  const auto has_both = [this](const ShownFunction& own, const ShownFunction& foreign) {
    const std::vector<const binary::Symbol*> namesakes =
        qualifiers_.namesakes_in(*own.module, foreign);
    return std::ssize(namesakes) > std::ranges::count(namesakes, own.symbol);
  };
  if (binary::part_suffix(one.linkage_name()) != binary::part_suffix(other.linkage_name()))
    return true;
  return one.inlined == nullptr && other.inlined == nullptr &&
         (has_both(one, other) || has_both(other, one));
}

DistinctFunctions::Values DistinctFunctions::values_for(const Members& members, Step step,
                                                        Qualifier qualifier) {
  std::vector<ShownFunction> functions;
  for (const Member* member : members) functions.push_back(member->function);
  if (step == Step::objects) return object_remarks(functions, beside_);
  if (step == Step::files || step == Step::positions) {
    if (are_instances_of_one_function(functions)) return {};
    return step == Step::files ? file_remarks(functions, across_builds_)
                               : position_remarks(functions, qualifier, across_builds_);
  }
  // Rust's units are not source files, and an inlined function is in any number of units.
  const auto has_no_unit = [](const ShownFunction& one) {
    return one.inlined != nullptr || !binary::rust_hash(one.linkage_name()).empty();
  };
  if (step == Step::units && std::ranges::any_of(functions, has_no_unit)) return {};

  Values values;
  for (const ShownFunction& function : functions) {
    if (step == Step::units) {
      values.emplace_back(as_remark(function.module->unit_of(*function.symbol)));
    } else if (step == Step::parts) {
      values.emplace_back(binary::part_suffix(function.linkage_name()));
    } else {
      values.push_back(qualifiers_.of(function, qualifier));
    }
  }
  if (qualifier == Qualifier::parameters) shorten_parameter_lists(values);
  return values;
}

}  // namespace hotline::analysis

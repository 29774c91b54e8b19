#include "binary/same_builds.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/hash.h"
#include "binary/elf_file.h"

namespace hotline::binary {
namespace {

struct LoadedBuild {
  const Module* module = nullptr;
  std::string identity;  // Equal for the same code.
  FileOffset origin;     // Of one byte that all with this identity have.
};

// Older recordings pad ids with zeros.
std::string padded_hex(const BuildId& id) {
  return fmt::format("{:0<{}}", id.hex(), 2 * BuildId::max_size);
}

// With no build id recorded, two modules are the same if the same file was found for both.
std::optional<LoadedBuild> as_loaded_file(const Module& module) {
  BuildId id = module.fingerprint();
  if (id.empty() && module.elf_file() != nullptr) id = module.elf_file()->fingerprint();
  if (id.empty()) return std::nullopt;
  return LoadedBuild{&module, padded_hex(id)};
}

// Kernel code is somewhere else on each boot, and often has no build id. Its list of functions
// tells both whether it is the same, and how far it has moved.
std::optional<LoadedBuild> as_loaded_kernel_code(const Module& module) {
  const std::vector<const Symbol*> functions = module.functions();
  if (functions.empty()) return std::nullopt;
  const ElfAddress first = functions.front()->start;
  size_t layout = functions.size();
  for (const Symbol* function : functions) {
    layout = hash_of(layout, function->start - first,
                     std::hash<std::string_view>()(function->linkage_name));
  }
  return LoadedBuild{
      &module, fmt::format("{} {} {:x}", module.name(), padded_hex(module.build_id()), layout),
      *module.offset_of(first)};
}

std::optional<LoadedBuild> as_loaded_build(const Module& module) {
  switch (module.kind()) {
    case ModuleKind::file:
    case ModuleKind::vdso:
      return as_loaded_file(module);
    case ModuleKind::kernel:
    case ModuleKind::kernel_module:
      return as_loaded_kernel_code(module);
    default:
      return std::nullopt;
  }
}

// Machines may have had a build at different paths. Here, one of those may lead to nothing, or to
// a stripped copy.
const LoadedBuild& best_named(const std::vector<LoadedBuild>& builds) {
  std::set<std::string_view> paths;
  const LoadedBuild* best = nullptr;
  std::ptrdiff_t most_names = -1;
  for (const LoadedBuild& build : builds) {
    if (!paths.insert(build.module->path()).second && most_names > 0) continue;
    const auto is_named = [](const Symbol* function) { return !function->linkage_name.empty(); };
    const std::ptrdiff_t names = std::ranges::count_if(build.module->functions(), is_named);
    if (names <= most_names) continue;
    best = &build;
    most_names = names;
  }
  return *best;
}

}  // namespace

SameBuilds::SameBuilds(const ModuleTable& modules, std::span<const ModuleId> used) {
  std::map<std::string, std::vector<LoadedBuild>> by_identity;
  for (const ModuleId id : used) {
    if (const auto build = as_loaded_build(modules[id])) {
      by_identity[build->identity].push_back(*build);
    }
  }
  for (const auto& [identity, builds] : by_identity) {
    if (builds.size() == 1) continue;
    const LoadedBuild& best = best_named(builds);
    for (const LoadedBuild& build : builds) {
      moves_[build.module->id()] = {best.module->id(), best.origin - build.origin};
    }
  }
}

}  // namespace hotline::binary

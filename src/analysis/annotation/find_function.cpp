#include "analysis/annotation/find_function.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "analysis/names/distinct_functions.h"
#include "base/error.h"
#include "base/flat_map.h"
#include "base/string_tools.h"
#include "binary/display_names.h"
#include "binary/linkage_name.h"

namespace hotline::analysis {
namespace {

struct SoughtFunction {
  std::string_view name;
  std::optional<u64> address;
};

SoughtFunction parse_sought_function(std::string_view text) {
  const size_t at = text.rfind("@0x");
  if (at == std::string_view::npos) return {text, std::nullopt};
  const std::optional<u64> address = parse_hex(text.substr(at + 1));
  return {address ? text.substr(0, at) : text, address};
}

// "ns::Table<int>::find<char>" becomes "ns::Table::find".
std::string without_template_arguments(std::string_view name) {
  std::string plain;
  int depth = 0;
  for (const char character : name) {
    if (character == '<') ++depth;
    if (depth == 0) plain += character;
    if (character == '>' && depth > 0) --depth;
  }
  return plain;
}

bool ends_with_parts(std::string_view name, std::string_view parts) {
  if (!name.ends_with(parts)) return false;
  name.remove_suffix(parts.size());
  return name.empty() || name.ends_with("::") || name.ends_with(' ');
}

// Looks through ever wider circles of functions, and stops at the first that has a match.
class FunctionSearch {
 public:
  FunctionSearch(const profile::Snapshot& snapshot, SoughtFunction sought,
                 const std::vector<std::string>& objects)
      : snapshot_(snapshot), sought_(sought), objects_(objects) {}

  std::vector<FunctionRef> run() {
    // The kernel is last, since reading its names takes as long as all the rest of annotating.
    for (const bool user : {true, false}) {
      for (const profile::Count& count : snapshot_.counts) {
        const profile::Frame& leaf = snapshot_.leaf_of(count);
        if ((leaf.mode == records::CpuMode::user) == user) consider(leaf);
      }
      if (!exact_.empty()) return exact_;
    }
    const std::vector<FunctionRef> partial_with_samples = partial_;
    for (size_t id = profile::empty_stack + 1; id < snapshot_.stacks.size(); ++id) {
      consider(snapshot_.stacks[id].frame);
    }
    if (!exact_.empty()) return exact_;
    if (!partial_.empty()) return partial_with_samples.empty() ? partial_ : partial_with_samples;

    for (const binary::ModuleId id : sampled_modules_) {
      const binary::Module& module = (*snapshot_.modules)[id];
      for (const binary::Symbol* symbol : module.functions()) consider(module, *symbol);
    }
    return exact_.empty() ? partial_ : exact_;
  }

  // Of every function considered, the sampled ones first.
  const std::vector<std::string>& names() const { return names_; }

 private:
  void consider(const profile::Frame& frame) {
    const binary::Module& module = snapshot_.module_of(frame);
    const auto is_it = [&](const std::string& object) {
      return object == module.name() || object == module.path();
    };
    if (!objects_.empty() && std::ranges::none_of(objects_, is_it)) return;
    sampled_modules_.insert(frame.module);
    if (const auto* symbol = module.function_at_offset(frame.code_offset())) {
      consider(module, *symbol);
    }
  }

  void consider(const binary::Module& module, const binary::Symbol& symbol) {
    if (!seen_.insert(&symbol).second) return;
    const std::string& name = names_.emplace_back(module.name_of(symbol));
    if (sought_.address && symbol.start.value != *sought_.address) return;
    const auto ends_alike = [&](std::string_view whole) {
      return ends_with_parts(whole, sought_.name) ||
             ends_with_parts(without_template_arguments(whole), sought_.name);
    };
    const auto sharer_ends_alike = [&](const binary::Symbol& sharer) {
      return ends_alike(binary::demangle(sharer.linkage_name));
    };
    if (answers_to({&module, &symbol}, sought_.name) || symbol.linkage_name == sought_.name) {
      exact_.push_back({module.id(), &symbol});
    } else if (ends_alike(name) ||
               std::ranges::any_of(module.sharers_of(symbol), sharer_ends_alike)) {
      partial_.push_back({module.id(), &symbol});
    }
  }

  const profile::Snapshot& snapshot_;
  SoughtFunction sought_;
  const std::vector<std::string>& objects_;
  std::set<binary::ModuleId> sampled_modules_;
  FlatSet<const binary::Symbol*> seen_;
  std::vector<std::string> names_;
  std::vector<FunctionRef> exact_;
  std::vector<FunctionRef> partial_;
};

// Of the parts of one function, such as `parse` and `parse.cold`, the name means the main one.
// Otherwise it is ambiguous, and this throws Error.
FunctionRef choose_among(const binary::ModuleTable& modules, std::string_view name,
                         const std::vector<FunctionRef>& matches) {
  constexpr size_t most_listed = 12;
  const auto shown = [&](FunctionRef match) {
    return ShownFunction{&modules[match.module], match.symbol};
  };
  const auto stem = [](FunctionRef match) {
    return std::pair(match.module, binary::without_clone_suffix(match.symbol->linkage_name));
  };
  const auto is_main_part = [](FunctionRef match) {
    return binary::part_suffix(match.symbol->linkage_name).empty();
  };
  if (std::ranges::count(matches, stem(matches.front()), stem) == std::ssize(matches) &&
      std::ranges::count_if(matches, is_main_part) == 1) {
    return *std::ranges::find_if(matches, is_main_part);
  }

  const auto listed = std::span(matches).first(std::min(matches.size(), most_listed));
  DistinctFunctions names(Beside::object);
  for (const FunctionRef match : listed) names.add(shown(match));
  names.update();
  std::vector<std::string> candidates;
  for (const FunctionRef match : listed) {
    candidates.push_back(fmt::format("{}@{:#x} in {}", names.name_of(shown(match)),
                                     match.symbol->start.value, modules[match.module].name()));
  }
  if (matches.size() > most_listed) {
    candidates.push_back(fmt::format("{} more", matches.size() - most_listed));
  }
  throw Error(fmt::format("'{}' could be {}", name, fmt::join(candidates, ", or ")),
              "give it as NAME@ADDRESS, or choose its object with --dsos");
}

}  // namespace

FunctionRef find_function(const profile::Snapshot& snapshot, std::string_view name,
                          const std::vector<std::string>& objects) {
  const SoughtFunction sought = parse_sought_function(name);
  FunctionSearch search(snapshot, sought, objects);
  const std::vector<FunctionRef> matches = search.run();
  if (matches.size() == 1) return matches.front();
  if (!matches.empty()) return choose_among(*snapshot.modules, name, matches);

  const std::vector<std::string> nearest = nearest_names(sought.name, search.names(), 5);
  throw Error(fmt::format("no function '{}' in the sampled objects", name),
              nearest.empty() ? "`hotline report` lists the sampled functions"
                              : fmt::format("the nearest are {}", fmt::join(nearest, ", ")));
}

}  // namespace hotline::analysis

#include "analysis/annotation/find_function.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/annotation/copies.h"
#include "analysis/attribution/own_code.h"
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

// Go's "pkg/shapes.(*Box).Area" is written as `Area`, `Box.Area` or `shapes.Box.Area`.
bool is_written_so_in_go(std::string_view name, std::string_view sought) {
  if (name.find('.') == name.npos || name.find("::") != name.npos) return false;
  name = binary::without_clone_suffix(name);
  if (name.ends_with(fmt::format(".{}", sought))) return true;
  std::string plain(name.substr(0, name.find('[')));
  std::erase_if(plain, [](char letter) { return letter == '(' || letter == '*' || letter == ')'; });
  return plain.ends_with(fmt::format(".{}", sought)) ||
         plain.ends_with(fmt::format("/{}", sought)) || plain == sought;
}

// Fortran has no letter case. Its `Relax` is linked as "relax_", or in a module,
// "__grid_MOD_relax".
bool is_written_so_in_fortran(std::string_view name, std::string_view sought) {
  const std::string lower = lower_case(sought);
  name = binary::without_clone_suffix(name);
  constexpr std::string_view infix = "_MOD_";
  const size_t at = name.find(infix);
  if (at == name.npos || !name.starts_with("__")) return name == lower + "_";
  const std::string_view procedure = name.substr(at + infix.size());
  return lower == procedure || lower == fmt::format("{}::{}", name.substr(2, at - 2), procedure);
}

bool is_short_for(std::string_view name, std::string_view sought) {
  return ends_with_parts(name, sought) ||
         ends_with_parts(without_template_arguments(name), sought) ||
         is_written_so_in_go(name, sought) || is_written_so_in_fortran(name, sought);
}

// Looks through ever wider circles of functions, and stops at the first that has a match.
class FunctionSearch {
 public:
  FunctionSearch(const profile::Snapshot& snapshot, SoughtFunction sought,
                 const std::vector<std::string>& objects, const ChargedSamples& charged)
      : snapshot_(snapshot), charged_(charged), sought_(sought), objects_(objects) {}

  std::vector<FunctionRef> run() {
    // The kernel is last, since reading its names takes as long as all the rest of annotating.
    for (const bool user : {true, false}) {
      for (const profile::Count& count : snapshot_.counts) {
        const profile::Frame& leaf = snapshot_.leaf_of(count);
        if ((leaf.mode == records::CpuMode::user) == user) consider(leaf);
      }
      const bool is_settled = exact_.size() == 1 && is_only_copy(*exact_.front().symbol);
      if (user && !is_settled) consider_inlined(true);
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
    if (exact_.empty() && partial_.empty()) consider_inlined(false);
    return exact_.empty() ? partial_ : exact_;
  }

  // Of every function considered, the sampled ones first.
  const std::vector<std::string>& names() const { return names_; }

 private:
  bool is_among_objects(const binary::Module& module) const {
    return objects_.empty() || std::ranges::any_of(objects_, [&](const std::string& object) {
             return object == module.name() || object == module.path();
           });
  }

  // Those of the user's own objects, or of the others. An address can only be an ELF function's.
  void consider_inlined(bool in_own_objects) {
    if (sought_.address) return;
    std::set<binary::ModuleId> modules;
    for (const auto& node : std::span(snapshot_.stacks).subspan(1))
      modules.insert(node.frame.module);
    for (const binary::ModuleId id : modules) {
      const binary::Module& module = (*snapshot_.modules)[id];
      if (may_hold_own_code(module) != in_own_objects || !is_among_objects(module)) continue;
      HostIndex index;
      index.update(*charged_(), id);
      for (const FunctionRef function : index.inlined_functions()) {
        const std::string& name = names_.emplace_back(function.written->name);
        if (answers_to(shown_function(*snapshot_.modules, function), sought_.name) ||
            function.written->linkage_name == sought_.name) {
          add_match(exact_, function);
        } else if (is_short_for(name, sought_.name)) {
          add_match(partial_, function);
        }
      }
    }
  }

  // A function that is inlined somewhere stands for its copies that are not.
  void add_match(std::vector<FunctionRef>& matches, FunctionRef added) const {
    const auto stands_for = [&](FunctionRef inlined, FunctionRef other) {
      if (inlined.written == nullptr || other.written != nullptr ||
          inlined.module != other.module) {
        return false;
      }
      const auto* compiled = source_of_symbol((*snapshot_.modules)[other.module], *other.symbol);
      return compiled != nullptr && is_same_function(*compiled, *inlined.written);
    };
    std::erase_if(matches, [&](FunctionRef known) { return stands_for(added, known); });
    if (std::ranges::none_of(matches,
                             [&](FunctionRef known) { return stands_for(known, added); })) {
      matches.push_back(added);
    }
  }

  void consider(const profile::Frame& frame) {
    const binary::Module& module = snapshot_.module_of(frame);
    if (!is_among_objects(module)) return;
    sampled_modules_.insert(frame.module);
    if (const auto* symbol = module.function_at_offset(frame.code_offset())) {
      consider(module, *symbol);
    }
  }

  // A JavaScript function stands for all its tiers. False if the name is not of such a function.
  bool consider_script(const binary::Module& module, const binary::Symbol& symbol) {
    const binary::SourceFunction* written = module.script_function_of(symbol);
    if (written == nullptr) return false;
    names_.emplace_back(written->name);
    if (!answers_to({&module, nullptr, written}, sought_.name)) return false;
    if (std::ranges::count(exact_, written, &FunctionRef::written) == 0) {
      exact_.push_back({module.id(), &symbol, written});
    }
    return true;
  }

  void consider(const binary::Module& module, const binary::Symbol& symbol) {
    if (!seen_.insert(&symbol).second) return;
    if (!sought_.address && consider_script(module, symbol)) return;
    const std::string& name = names_.emplace_back(module.name_of(symbol));
    if (sought_.address && symbol.start.value != *sought_.address) return;
    const auto sharer_ends_alike = [&](const binary::Symbol& sharer) {
      return is_short_for(binary::demangle(sharer.linkage_name), sought_.name);
    };
    if (answers_to({&module, &symbol}, sought_.name) || symbol.linkage_name == sought_.name) {
      add_match(exact_, {module.id(), &symbol});
    } else if (is_short_for(name, sought_.name) ||
               std::ranges::any_of(module.sharers_of(symbol), sharer_ends_alike)) {
      add_match(partial_, {module.id(), &symbol});
    }
  }

  const profile::Snapshot& snapshot_;
  const ChargedSamples& charged_;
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
  const auto shown = [&](FunctionRef match) { return shown_function(modules, match); };
  const auto stem = [](FunctionRef match) {
    return std::pair(match.module, binary::without_clone_suffix(match.symbol->linkage_name));
  };
  const auto is_main_part = [](FunctionRef match) {
    return binary::part_suffix(match.symbol->linkage_name).empty();
  };
  if (std::ranges::none_of(matches, &FunctionRef::written) &&
      std::ranges::count(matches, stem(matches.front()), stem) == std::ssize(matches) &&
      std::ranges::count_if(matches, is_main_part) == 1) {
    return *std::ranges::find_if(matches, is_main_part);
  }

  const auto listed = std::span(matches).first(std::min(matches.size(), most_listed));
  DistinctFunctions names(Beside::object);
  for (const FunctionRef match : listed) names.add(shown(match));
  names.update();
  std::vector<std::string> candidates;
  for (const FunctionRef match : listed) {
    const std::string address =
        match.written != nullptr ? "" : fmt::format("@{:#x}", match.symbol->start.value);
    candidates.push_back(fmt::format("{}{} in {}", names.name_of(shown(match)), address,
                                     modules[match.module].name()));
  }
  if (matches.size() > most_listed) {
    candidates.push_back(fmt::format("{} more", matches.size() - most_listed));
  }
  throw Error(fmt::format("'{}' could be {}", name, fmt::join(candidates, ", or ")),
              "give it as it is listed, or choose its object with --dsos");
}

}  // namespace

FunctionRef find_function(const profile::Snapshot& snapshot, std::string_view name,
                          const std::vector<std::string>& objects, const ChargedSamples& charged) {
  const SoughtFunction sought = parse_sought_function(name);
  FunctionSearch search(snapshot, sought, objects, charged);
  const std::vector<FunctionRef> matches = search.run();
  if (matches.size() == 1) return matches.front();
  if (!matches.empty()) return choose_among(*snapshot.modules, name, matches);

  const std::vector<std::string> nearest = nearest_names(sought.name, search.names(), 5);
  throw Error(fmt::format("no function '{}' in the sampled objects", name),
              nearest.empty() ? "`hotline report` lists the sampled functions"
                              : fmt::format("the nearest are {}", fmt::join(nearest, ", ")));
}

}  // namespace hotline::analysis

#include "analysis/annotation/copies.h"

#include <algorithm>
#include <filesystem>
#include <utility>

namespace hotline::analysis {

bool is_same_function(const binary::SourceFunction& one, const binary::SourceFunction& other) {
  const auto normal = [](std::string_view path) {
    return std::filesystem::path(path).lexically_normal();
  };
  return one.linkage_name == other.linkage_name && one.name == other.name &&
         one.definition.line == other.definition.line &&
         one.definition.column == other.definition.column &&
         (one.definition.file == other.definition.file ||
          normal(one.definition.file) == normal(other.definition.file));
}

std::optional<size_t> level_of(const binary::SourceFunction& function,
                               std::span<const binary::SourceFrame> levels) {
  for (size_t index = levels.size(); index-- > 0;) {
    const binary::SourceFunction* source = levels[index].source;
    if (source != nullptr && is_same_function(*source, function)) return index;
  }
  return std::nullopt;
}

const binary::SourceFunction* source_of_symbol(const binary::Module& module,
                                               const binary::Symbol& symbol) {
  const std::vector<binary::SourceFrame> levels = module.source_at(symbol.start);
  return levels.empty() ? nullptr : levels.back().source;
}

bool is_only_copy(const binary::Symbol& function) {
  constexpr u64 largest_inlined_twice = 8 << 10;
  return function.size > largest_inlined_twice;
}

bool is_in_function(const binary::Module& module, FunctionRef function, ElfAddress address) {
  if (function.written == nullptr) return function.symbol->contains(address);
  return level_of(*function.written, module.source_at(address)).has_value();
}

void HostIndex::update(const profile::Snapshot& snapshot, binary::ModuleId module_id) {
  const binary::Module& module = (*snapshot.modules)[module_id];
  for (const auto& [frame, caller] : std::span(snapshot.stacks).subspan(1)) {
    if (frame.module != module_id || !seen_.insert(frame.code_offset()).second) continue;
    const binary::Symbol* host = module.function_at_offset(frame.code_offset());
    if (host == nullptr) continue;
    const auto levels = module.source_at(*module.address_of(frame.code_offset()));
    for (const binary::SourceFrame& level : levels) {
      if (level.source != nullptr) add({module_id, host, level.source}, &level != &levels.back());
    }
  }
}

void HostIndex::add(FunctionRef function, bool is_inlined) {
  std::vector<Written>& namesakes = by_linkage_name_[function.written->linkage_name];
  auto known = std::ranges::find_if(namesakes, [&](const Written& other) {
    return is_same_function(*other.function, *function.written);
  });
  if (known == namesakes.end()) known = namesakes.insert(known, {function.written});
  if (std::ranges::count(known->hosts, function.symbol) == 0) {
    known->hosts.push_back(function.symbol);
  }
  if (is_inlined && !std::exchange(known->is_inlined, true)) inlined_.push_back(function);
}

std::vector<const binary::Symbol*> HostIndex::hosts_of(FunctionRef function) const {
  std::vector<const binary::Symbol*> hosts;
  const auto namesakes = by_linkage_name_.find(function.written->linkage_name);
  if (namesakes != by_linkage_name_.end()) {
    for (const Written& known : namesakes->second) {
      if (is_same_function(*known.function, *function.written)) hosts = known.hosts;
    }
  }
  if (std::ranges::count(hosts, function.symbol) == 0) hosts.push_back(function.symbol);
  std::ranges::sort(hosts, {}, &binary::Symbol::start);
  return hosts;
}

}  // namespace hotline::analysis

#include "binary/kernel/kallsyms.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <vector>

#include "base/string_tools.h"
#include "binary/kernel/markers.h"

namespace hotline::binary {
namespace {

constexpr u64 smallest_page = 4096;

// "ffffffffc0a01000 t ext4_map_blocks\t[ext4]"
struct KallsymsLine {
  u64 address = 0;
  char type = 0;
  std::string_view name;
  std::string_view owner;

  bool is_function() const {
    return (type == 't' || type == 'T' || type == 'w' || type == 'W') && !is_kernel_marker(name);
  }
  Binding binding() const {
    if (is_kernel_alias(name)) return Binding::weak;
    return type == 'T' ? Binding::global : type == 't' ? Binding::local : Binding::weak;
  }
};

// There are over a hundred thousand lines, and the first screen waits for them.
std::optional<KallsymsLine> parse_kallsyms_line(std::string_view text) {
  KallsymsLine line;
  text = trim(text);
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), line.address, 16);
  text = {rest, text.end()};
  const std::string_view type = take_word(text);
  const size_t bracket = text.ends_with(']') ? text.find('[') : std::string_view::npos;
  line.name = trim(text.substr(0, bracket));
  if (error != std::errc() || type.size() != 1 || line.name.empty() ||
      is_assembler_label(line.name)) {
    return std::nullopt;
  }
  line.type = type.front();
  if (bracket != std::string_view::npos) {
    line.owner = text.substr(bracket + 1, text.size() - bracket - 2);
  }
  return line;
}

// `starts` holds the sorted addresses of all symbols, of every kind and owner.
void give_sizes(std::vector<SymbolCandidate>& functions, const std::vector<u64>& starts,
                bool is_module) {
  u64 last = 0;
  for (const SymbolCandidate& function : functions) {
    last = std::max(last, function.symbol.start.value);
  }
  auto next = starts.begin();
  for (SymbolCandidate& function : functions) {
    const u64 start = function.symbol.start.value;
    if (next != starts.end() && *next == start) ++next;
    const bool is_next = next != starts.begin() && next[-1] == start;
    if (!is_next) next = std::ranges::upper_bound(starts, start);
    const u64 page_end = align_down(start, smallest_page) + smallest_page;
    u64 end = next != starts.end() ? *next : page_end;
    if (is_module && start == last) end = std::min(end, page_end);
    function.symbol.size = end - start;
  }
}

}  // namespace

Kallsyms::Kallsyms(std::string_view text) : names_(text.size()) {
  std::map<std::string_view, std::vector<SymbolCandidate>> functions;
  std::vector<u64> starts;
  constexpr size_t short_line = 32;
  const size_t lines = text.size() / short_line;
  functions[""].reserve(lines);
  starts.reserve(lines);
  u8* next_name = names_.writable().data();
  for (text = without_byte_order_mark(text); !text.empty();) {
    const std::optional<KallsymsLine> line = parse_kallsyms_line(take_line(text));
    if (!line) continue;
    if (line->address == 0) {
      is_hidden_ = true;
      continue;
    }
    starts.push_back(line->address);
    if (line->name == "_text" || line->name == "_stext") {
      anchors_.emplace(line->name, line->address);
    }
    if (!line->is_function()) continue;
    const std::string_view name = text_of({next_name, line->name.size()});
    next_name = static_cast<u8*>(mempcpy(next_name, line->name.data(), name.size()));
    functions[line->owner].push_back({{ElfAddress(line->address), 0, name}, line->binding()});
  }
  // x86 has per-CPU symbols at zero even when nothing is hidden.
  is_hidden_ = is_hidden_ && starts.empty();
  if (!std::ranges::is_sorted(starts)) std::ranges::sort(starts);
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  for (auto& [owner, candidates] : functions) {
    if (candidates.empty()) continue;
    give_sizes(candidates, starts, !owner.empty());
    tables_.emplace(owner, SymbolTable(std::move(candidates)));
  }
}

const SymbolTable* Kallsyms::functions_of(std::string_view owner) const {
  const auto found = tables_.find(owner);
  return found == tables_.end() ? nullptr : &found->second;
}

std::optional<u64> Kallsyms::address_of_anchor(std::string_view name) const {
  const auto found = anchors_.find(name);
  return found == anchors_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace hotline::binary

#include "binary/dwarf/scopes.h"

#include <algorithm>
#include <queue>

#include <dwarf.h>

#include "base/error.h"

namespace hotline::binary::dwarf {
namespace {

// Entries may share a list of ranges, so a small file could otherwise claim any number.
constexpr u64 most_ranges_per_byte = 16;

u32 add_scope(std::vector<Scope>& scopes, u32 entry, u32 caller, const Attributes& attributes) {
  scopes.push_back({entry, caller, static_cast<u32>(attributes.call_file.number),
                    static_cast<u32>(attributes.call_line.number)});
  return scopes.size() - 1;
}

}  // namespace

ScopeIndex::ScopeIndex(const Unit& unit, const CodeRegions& code) {
  flatten(collect(unit, code));
  scopes_.shrink_to_fit();
  boundaries_.shrink_to_fit();
}

std::vector<ScopeIndex::ScopeRange> ScopeIndex::collect(const Unit& unit, const CodeRegions& code) {
  const AbbreviationTable& abbreviations = unit.abbreviations();
  std::vector<ScopeRange> collected;
  std::vector<Range> ranges;
  const u64 most_ranges = most_ranges_per_byte * (unit.end() - unit.offset());
  u64 ranges_read = 0;
  std::vector<u32> around{Scope::none};  // For each open entry, the scope that it is in.
  for (ByteCursor cursor = unit.cursor_at(unit.first_entry()); !cursor.at_end();) {
    const auto entry = static_cast<u32>(cursor.position());
    const u64 abbreviation_code = cursor.read_uleb128();
    if (abbreviation_code == 0) {
      if (around.size() > 1) around.pop_back();
      continue;
    }
    const Abbreviation& abbreviation = abbreviations[abbreviation_code];
    u32 scope = around.back();
    const bool is_inlined = abbreviation.tag == DW_TAG_inlined_subroutine && scope != Scope::none;
    if (is_inlined || abbreviation.tag == DW_TAG_subprogram) {
      const Attributes attributes = unit.read_attributes(cursor, abbreviation);
      read_ranges(unit, attributes, ranges);
      ranges_read += ranges.size();
      std::erase_if(ranges,
                    [&](Range one) { return one.start >= one.end || !code.contains(one.start); });
      // What was inlined into a function that the linker dropped goes with it.
      const u32 caller = is_inlined ? scope : Scope::none;
      scope = is_inlined || !ranges.empty() ? add_scope(scopes_, entry, caller, attributes)
                                            : Scope::none;
      for (const Range& range : ranges) collected.push_back({range, scope});
    } else {
      unit.skip_attributes(cursor, abbreviation);
    }
    if (ranges_read > most_ranges) throw Malformed("A unit has too many ranges");
    if (abbreviation.has_children) around.push_back(scope);
    if (around.size() > deepest_nesting) throw Malformed("Entries nest more than 1024 deep");
  }
  return collected;
}

// Sweeps over the addresses. Of the ranges that are open, the latest scope's is the innermost.
void ScopeIndex::flatten(std::vector<ScopeRange> ranges) {
  std::ranges::sort(ranges, {}, [](const ScopeRange& one) { return one.range.start; });
  std::priority_queue<std::pair<u32, u64>> open;  // Scope and end.
  for (auto next = ranges.begin(); next != ranges.end() || !open.empty();) {
    const bool opens =
        next != ranges.end() && (open.empty() || next->range.start < open.top().second);
    const u64 address = opens ? next->range.start : open.top().second;
    for (; next != ranges.end() && next->range.start == address; ++next) {
      open.emplace(next->scope, next->range.end);
    }
    while (!open.empty() && open.top().second <= address) open.pop();
    const u32 scope = open.empty() ? Scope::none : open.top().first;
    if (boundaries_.empty() || boundaries_.back().scope != scope) {
      boundaries_.push_back({address, scope});
    }
  }
}

const Scope* ScopeIndex::innermost_at(u64 address) const {
  const auto next = std::ranges::upper_bound(boundaries_, address, {}, &Boundary::address);
  return next == boundaries_.begin() ? nullptr : scope_numbered(next[-1].scope);
}

}  // namespace hotline::binary::dwarf

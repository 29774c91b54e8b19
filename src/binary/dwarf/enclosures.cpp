#include "binary/dwarf/enclosures.h"

#include <algorithm>

#include <dwarf.h>

#include "base/error.h"
#include "binary/dwarf/unit.h"

namespace hotline::binary::dwarf {
namespace {

bool is_part_of_names(u16 tag) {
  return tag == DW_TAG_namespace || tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
         tag == DW_TAG_union_type || tag == DW_TAG_subprogram;
}

}  // namespace

Enclosures::Enclosures(const Unit& unit) {
  const AbbreviationTable& abbreviations = unit.abbreviations();
  std::vector<u32> open{none};  // For each open entry, the enclosure of its children.
  for (ByteCursor cursor = unit.cursor_at(unit.first_entry()); !cursor.at_end();) {
    const auto entry = static_cast<u32>(cursor.position());
    const u64 code = cursor.read_uleb128();
    if (code == 0) {
      if (open.size() == 1) continue;
      if (open.back() != none) enclosures_[open.back()].end = entry;
      open.pop_back();
      continue;
    }
    const Abbreviation& abbreviation = abbreviations[code];
    unit.skip_attributes(cursor, abbreviation);
    if (!abbreviation.has_children) continue;
    if (open.size() > deepest_nesting) throw Malformed("Entries nest more than 1024 deep");
    if (is_part_of_names(abbreviation.tag)) {
      enclosures_.push_back({.entry = entry, .outer = open.back()});
      open.push_back(enclosures_.size() - 1);
    } else {
      open.push_back(open.back());
    }
  }
  enclosures_.shrink_to_fit();
}

std::optional<u64> Enclosures::around(u64 entry) const {
  const auto next = std::ranges::lower_bound(enclosures_, entry, {}, &Enclosure::entry);
  u32 index = next == enclosures_.begin() ? none : next - 1 - enclosures_.begin();
  while (index != none && enclosures_[index].end < entry) index = enclosures_[index].outer;
  return index != none ? std::optional(enclosures_[index].entry) : std::nullopt;
}

}  // namespace hotline::binary::dwarf

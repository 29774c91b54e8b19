#include "binary/dwarf/abbreviations.h"

#include <algorithm>

#include <dwarf.h>

#include "base/error.h"

namespace hotline::binary::dwarf {
namespace {

// Compilers use some twenty at most.
constexpr size_t most_attributes = 128;

}  // namespace

AbbreviationTable::AbbreviationTable(ByteCursor& cursor, const Encoding& encoding,
                                     std::optional<u64> only_code) {
  while (!cursor.at_end()) {
    const u64 code = cursor.read_uleb128();
    if (code == 0) break;
    if (only_code) attributes_.clear();
    const Abbreviation abbreviation = read_abbreviation(cursor, code, encoding);
    if (!only_code || code == only_code) entries_.push_back(abbreviation);
    if (code == only_code) break;
  }
  if (!std::ranges::is_sorted(entries_, {}, &Abbreviation::code)) {
    std::ranges::sort(entries_, {}, &Abbreviation::code);
  }
}

Abbreviation AbbreviationTable::read_abbreviation(ByteCursor& cursor, u64 code,
                                                  const Encoding& encoding) {
  Abbreviation abbreviation{static_cast<u32>(code), static_cast<u32>(attributes_.size())};
  abbreviation.tag = cursor.read_uleb128();
  abbreviation.has_children = cursor.read<u8>() == DW_CHILDREN_yes;
  while (true) {
    AttributeLayout attribute;
    attribute.name = cursor.read_uleb128();
    attribute.form = cursor.read_uleb128();
    if (attribute.name == 0 && attribute.form == 0) return abbreviation;
    if (attribute.form == DW_FORM_implicit_const) attribute.implicit_value = cursor.read_sleb128();
    attribute.size = fixed_size_of(attribute.form, encoding).value_or(AttributeLayout::varying);
    const bool varies =
        attribute.size == AttributeLayout::varying || abbreviation.size == Abbreviation::varying;
    abbreviation.size = varies ? Abbreviation::varying : abbreviation.size + attribute.size;
    attributes_.push_back(attribute);
    if (++abbreviation.attribute_count > most_attributes) {
      throw Malformed("An entry has more than 128 attributes");
    }
  }
}

const Abbreviation& AbbreviationTable::search(u64 code) const {
  const auto found = std::ranges::lower_bound(entries_, code, {}, &Abbreviation::code);
  if (found == entries_.end() || found->code != code) throw Malformed("An entry has no layout");
  return *found;
}

}  // namespace hotline::binary::dwarf

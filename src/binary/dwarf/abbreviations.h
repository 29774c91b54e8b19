#pragma once

#include <optional>
#include <span>
#include <vector>

#include "binary/dwarf/forms.h"

namespace hotline::binary::dwarf {

struct AttributeLayout {
  static constexpr u8 varying = 0xff;

  u16 name = 0;  // DW_AT_*
  u16 form = 0;
  u8 size = varying;
  i32 implicit_value = 0;
};

// The layout that a number of entries share.
struct Abbreviation {
  static constexpr u16 varying = 0xffff;

  u32 code = 0;
  u32 first_attribute = 0;
  u16 attribute_count = 0;
  u16 tag = 0;   // DW_TAG_*
  u16 size = 0;  // Of all the attributes together.
  bool has_children = false;
};

class AbbreviationTable {
 public:
  // Reads the table at the cursor, or only the abbreviation with `only_code`. Throws
  // Malformed.
  AbbreviationTable(ByteCursor& cursor, const Encoding& encoding,
                    std::optional<u64> only_code = {});

  // Throws Malformed if there is none.
  const Abbreviation& operator[](u64 code) const {
    const bool is_in_sequence = code - 1 < entries_.size() && entries_[code - 1].code == code;
    return is_in_sequence ? entries_[code - 1] : search(code);
  }

  std::span<const AttributeLayout> attributes_of(const Abbreviation& abbreviation) const {
    return std::span(attributes_)
        .subspan(abbreviation.first_attribute, abbreviation.attribute_count);
  }

 private:
  Abbreviation read_abbreviation(ByteCursor& cursor, u64 code, const Encoding& encoding);
  const Abbreviation& search(u64 code) const;

  std::vector<Abbreviation> entries_;  // By code.
  std::vector<AttributeLayout> attributes_;
};

}  // namespace hotline::binary::dwarf

#include "binary/dwarf/unit.h"

#include <algorithm>

#include <dwarf.h>

#include "base/error.h"
#include "binary/blob.h"

namespace hotline::binary::dwarf {
namespace {

Value read_attribute(ByteCursor& cursor, const AttributeLayout& layout, const Encoding& encoding) {
  if (layout.form == DW_FORM_implicit_const) {
    return {layout.form, static_cast<u64>(layout.implicit_value)};
  }
  if (layout.size == AttributeLayout::varying) return read_value(cursor, layout.form, encoding);
  return {layout.form, read_unsigned(cursor, layout.size)};
}

u64 table_element(Bytes section, u64 base, u64 index, size_t size) {
  ByteCursor cursor(section);
  cursor.seek(base + index * size);
  return read_unsigned(cursor, size);
}

bool is_cxx(u64 language) {
  return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
         language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

}  // namespace

Unit::Unit(const UnitSet& set, ByteCursor& info, const Unit* skeleton)
    : set_(set), skeleton_(skeleton), offset_(info.position()) {
  ByteCursor header(take_contribution(info, encoding_));
  end_ = info.position();
  encoding_.version = header.read<u16>();
  if (encoding_.version < 2 || encoding_.version > 5) throw Malformed("Unknown DWARF version");
  if (encoding_.version == 5) {
    const u8 type = header.read<u8>();
    encoding_.address_size = header.read<u8>();
    abbreviations_offset_ = read_unsigned(header, encoding_.offset_size);
    if (type == DW_UT_skeleton || type == DW_UT_split_compile) split_id_ = header.read<u64>();
    if (type == DW_UT_type || type == DW_UT_split_type) header.skip(8 + encoding_.offset_size);
  } else {
    abbreviations_offset_ = read_unsigned(header, encoding_.offset_size);
    encoding_.address_size = header.read<u8>();
  }
  if (encoding_.address_size != 4 && encoding_.address_size != 8) {
    throw Malformed("Unknown address size");
  }
  first_entry_ = end_ - header.remaining();
  abbreviations_ =
      &set.abbreviations_[{abbreviations_offset_, encoding_.offset_size, encoding_.address_size}];
}

const UnitRoot& Unit::root() const {
  return root_.get([this] { return read_root(); });
}

const AbbreviationTable& Unit::abbreviations() const {
  return abbreviations_->get([this] { return read_abbreviations(std::nullopt); });
}

const Enclosures& Unit::enclosures() const {
  return enclosures_.get([this] { return Enclosures(*this); });
}

// Each of many small units could point into one large table. Reading is charged by the byte, and
// more dearly where the table is kept, against an allowance that grows with the file.
AbbreviationTable Unit::read_abbreviations(std::optional<u64> only_code) const {
  constexpr u64 allowance_per_byte = 256;
  constexpr u64 cost_of_keeping = 32;
  const Sections& sections = set_.sections();
  const u64 size = sections.info.size() + sections.abbreviations.size();
  if (set_.abbreviation_work_ > allowance_per_byte * size + (16 << 20)) {
    throw Malformed("Its units read their abbreviations over and over, past the limit");
  }
  ByteCursor cursor(sections.abbreviations);
  cursor.seek(abbreviations_offset_);
  const auto charge = [&] {
    set_.abbreviation_work_ +=
        (cursor.position() - abbreviations_offset_) * (only_code ? 1 : cost_of_keeping);
  };
  try {
    AbbreviationTable table(cursor, encoding_, only_code);
    charge();
    return table;
  } catch (const Malformed&) {
    charge();
    throw;
  }
}

// Every unit's root is read, and few units' entries, so the whole table is not built for it.
UnitRoot Unit::read_root() const {
  ByteCursor cursor = cursor_at(first_entry_);
  const u64 code = cursor.read_uleb128();
  const AbbreviationTable table = read_abbreviations(code);
  std::map<u16, Value> values;
  for (const AttributeLayout& layout : table.attributes_of(table[code])) {
    values[layout.name] = read_attribute(cursor, layout, encoding_);
  }
  const auto either = [&](u16 standard, u16 gnu) {
    return values[standard] ? values[standard] : values[gnu];
  };
  UnitRoot root{.tag = table[code].tag,
                .is_cxx = is_cxx(values[DW_AT_language].number),
                .address_base = either(DW_AT_addr_base, DW_AT_GNU_addr_base).number,
                .string_offsets_base = values[DW_AT_str_offsets_base].number,
                .range_lists_base = values[DW_AT_rnglists_base].number,
                .split_id = encoding_.version == 5 ? split_id_ : values[DW_AT_GNU_dwo_id].number,
                .split_ranges_base = values[DW_AT_GNU_ranges_base].number};
  if (skeleton_ != nullptr) {
    root.base_address = skeleton_->root().base_address;
    root.address_base = skeleton_->root().address_base;
    // Its tables are the first in their sections, just past their headers.
    const u64 length_size = encoding_.offset_size == 8 ? 12 : 4;
    root.string_offsets_base = encoding_.version == 5 ? length_size + 4 : 0;
    root.range_lists_base = length_size + 8;
    return root;
  }
  if (values[DW_AT_stmt_list]) root.line_program = values[DW_AT_stmt_list].number;
  root.base_address = address_of(values[DW_AT_low_pc], root);
  root.compilation_folder = text_of(values[DW_AT_comp_dir], root);
  root.split_file = text_of(either(DW_AT_dwo_name, DW_AT_GNU_dwo_name), root);
  return root;
}

ByteCursor Unit::cursor_at(u64 entry) const {
  ByteCursor cursor(set_.sections().info.first(end_));
  cursor.seek(entry);
  return cursor;
}

Attributes Unit::read_attributes(ByteCursor& cursor, const Abbreviation& abbreviation) const {
  Attributes attributes;
  for (const AttributeLayout& layout : abbreviations().attributes_of(abbreviation)) {
    const Value value = read_attribute(cursor, layout, encoding_);
    switch (layout.name) {
      case DW_AT_name:
        attributes.name = value;
        break;
      case DW_AT_linkage_name:
      case DW_AT_MIPS_linkage_name:
        attributes.linkage_name = value;
        break;
      case DW_AT_abstract_origin:
      case DW_AT_specification:
        attributes.origin = value;
        break;
      case DW_AT_low_pc:
        attributes.low_pc = value;
        break;
      case DW_AT_high_pc:
        attributes.high_pc = value;
        break;
      case DW_AT_ranges:
        attributes.ranges = value;
        break;
      case DW_AT_decl_file:
        attributes.decl_file = value;
        break;
      case DW_AT_decl_column:
        attributes.decl_column = value;
        break;
      case DW_AT_decl_line:
        attributes.decl_line = value;
        break;
      case DW_AT_call_file:
        attributes.call_file = value;
        break;
      case DW_AT_call_line:
        attributes.call_line = value;
        break;
      default:
        break;
    }
  }
  return attributes;
}

void Unit::skip_attributes(ByteCursor& cursor, const Abbreviation& abbreviation) const {
  if (abbreviation.size != Abbreviation::varying) return cursor.skip(abbreviation.size);
  for (const AttributeLayout& layout : abbreviations().attributes_of(abbreviation)) {
    if (layout.size == AttributeLayout::varying) {
      read_value(cursor, layout.form, encoding_);
    } else {
      cursor.skip(layout.size);
    }
  }
}

std::string_view Unit::text_of(const Value& value, const UnitRoot& root) const {
  const Sections& sections = set_.sections();
  switch (value.form) {
    case DW_FORM_string:
      return hotline::text_of(value.bytes);
    case DW_FORM_strp:
      return string_at(sections.strings, value.number);
    case DW_FORM_line_strp:
      return string_at(sections.line_strings, value.number);
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
      if (sections.common == nullptr) return {};
      return string_at(sections.common->sections().strings, value.number);
    case DW_FORM_strx:
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
    case DW_FORM_GNU_str_index:
      return string_at(sections.strings,
                       table_element(sections.string_offsets, root.string_offsets_base,
                                     value.number, encoding_.offset_size));
    default:
      return {};
  }
}

u64 Unit::address_of(const Value& value, const UnitRoot& root) const {
  if (!value || value.form == DW_FORM_addr) return value.number;
  return table_element(set_.sections().addresses, root.address_base, value.number,
                       encoding_.address_size);
}

u64 Unit::indexed_address(u64 index) const { return address_of({DW_FORM_addrx, index}); }

UnitSet::UnitSet(const Sections& sections, const Unit* skeleton) : sections_(sections) {
  try {
    for (ByteCursor info(sections.info); !info.at_end();) {
      units_.emplace_back(*this, info, skeleton);
    }
  } catch (const Malformed&) {
    is_complete_ = false;
  }
}

const Unit& UnitSet::unit_holding(u64 entry) const {
  const auto unit = std::ranges::upper_bound(units_, entry, {}, &Unit::end);
  if (unit == units_.end() || entry < unit->first_entry()) {
    throw Malformed("A reference leads to no entry");
  }
  return *unit;
}

}  // namespace hotline::binary::dwarf

#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string_view>

#include "base/lazy.h"
#include "binary/dwarf/abbreviations.h"
#include "binary/dwarf/enclosures.h"

namespace hotline::binary::dwarf {

class UnitSet;

constexpr size_t deepest_nesting = 1024;  // Of entries.

// The sections that units refer to.
struct Sections {
  Bytes info;
  Bytes abbreviations;
  Bytes strings;
  Bytes line_strings;
  Bytes string_offsets;
  Bytes addresses;
  Bytes ranges;       // Up to DWARF 4.
  Bytes range_lists;  // From DWARF 5.
  // What dwz has moved to a file that several binaries share.
  const UnitSet* common = nullptr;
};

// The attributes of an entry that matter to names and lines.
struct Attributes {
  Value name;
  Value linkage_name;
  Value origin;  // The entry that this one is an instance or the definition of.
  Value low_pc;
  Value high_pc;
  Value ranges;
  Value call_file;
  Value call_line;
  Value decl_file;
  Value decl_line;
  Value decl_column;
};

// What the first entry of a unit says about the whole.
struct UnitRoot {
  u16 tag = 0;
  bool is_cxx = false;
  std::optional<u64> line_program;
  std::string_view compilation_folder;
  u64 base_address = 0;
  u64 address_base = 0;
  u64 string_offsets_base = 0;
  u64 range_lists_base = 0;
  // Of a skeleton, which stands in the binary for a unit in a .dwo file.
  std::string_view split_file;
  u64 split_id = 0;
  u64 split_ranges_base = 0;
};

// One unit of .debug_info. Any thread may call; everything throws Malformed.
class Unit {
 public:
  // Consumes the unit at the cursor. `skeleton` is null unless it is a split unit.
  Unit(const UnitSet& set, ByteCursor& info, const Unit* skeleton);

  const UnitSet& set() const { return set_; }
  const Unit* skeleton() const { return skeleton_; }
  const Encoding& encoding() const { return encoding_; }
  // Positions in .debug_info.
  u64 offset() const { return offset_; }
  u64 first_entry() const { return first_entry_; }
  u64 end() const { return end_; }

  const UnitRoot& root() const;
  const AbbreviationTable& abbreviations() const;
  const Enclosures& enclosures() const;

  // A cursor at the entry with this position, which reaches to the end of the unit.
  ByteCursor cursor_at(u64 entry) const;
  // Both consume the attributes of an entry whose code has been read.
  Attributes read_attributes(ByteCursor& cursor, const Abbreviation& abbreviation) const;
  void skip_attributes(ByteCursor& cursor, const Abbreviation& abbreviation) const;

  // Empty if it is absent.
  std::string_view text_of(const Value& value) const { return text_of(value, root()); }
  u64 address_of(const Value& value) const { return address_of(value, root()); }
  u64 indexed_address(u64 index) const;

 private:
  AbbreviationTable read_abbreviations(std::optional<u64> only_code) const;
  UnitRoot read_root() const;
  std::string_view text_of(const Value& value, const UnitRoot& root) const;
  u64 address_of(const Value& value, const UnitRoot& root) const;

  const UnitSet& set_;
  const Unit* skeleton_;
  Encoding encoding_;
  u64 offset_;
  u64 first_entry_;
  u64 end_;
  u64 abbreviations_offset_;
  u64 split_id_ = 0;
  const Lazy<AbbreviationTable>* abbreviations_;
  Lazy<UnitRoot> root_;
  Lazy<Enclosures> enclosures_;
};

// The units of one .debug_info section.
class UnitSet {
 public:
  // Stops at the first unit that is damaged.
  explicit UnitSet(const Sections& sections, const Unit* skeleton = nullptr);
  UnitSet(const UnitSet&) = delete;
  UnitSet& operator=(const UnitSet&) = delete;

  const Sections& sections() const { return sections_; }
  const std::deque<Unit>& units() const { return units_; }
  bool is_complete() const { return is_complete_; }

  // Throws Malformed if there is none.
  const Unit& unit_holding(u64 entry) const;

 private:
  friend Unit;

  Sections sections_;
  std::deque<Unit> units_;
  bool is_complete_ = true;
  // Thousands of units may share one. By offset, offset size and address size.
  mutable std::map<std::tuple<u64, u8, u8>, Lazy<AbbreviationTable>> abbreviations_;
  mutable std::atomic<u64> abbreviation_work_ = 0;
};

}  // namespace hotline::binary::dwarf

#include "binary/dwarf/ranges.h"

#include <algorithm>

#include <dwarf.h>

#include "base/error.h"

namespace hotline::binary::dwarf {
namespace {

bool is_address_form(u16 form) {
  return form == DW_FORM_addr || form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
         (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

// Up to DWARF 4: pairs of offsets from a base, which a pair that starts with all ones changes.
void read_range_pairs(const Unit& unit, u64 offset, std::vector<Range>& ranges) {
  ByteCursor list(unit.set().sections().ranges);
  list.seek(offset + (unit.skeleton() != nullptr ? unit.skeleton()->root().split_ranges_base : 0));
  const size_t size = unit.encoding().address_size;
  const u64 new_base = ~u64{0} >> (64 - 8 * size);
  for (u64 base = unit.root().base_address;;) {
    const u64 start = read_unsigned(list, size);
    const u64 end = read_unsigned(list, size);
    if (start == 0 && end == 0) return;
    if (start == new_base) base = end;
    ranges.push_back(start == new_base ? Range() : Range{base + start, base + end});
  }
}

void read_range_list(const Unit& unit, const Value& value, std::vector<Range>& ranges) {
  ByteCursor list(unit.set().sections().range_lists);
  const Encoding& encoding = unit.encoding();
  if (value.form == DW_FORM_rnglistx) {
    list.seek(unit.root().range_lists_base + value.number * encoding.offset_size);
    list.seek(unit.root().range_lists_base + read_unsigned(list, encoding.offset_size));
  } else {
    list.seek(value.number);
  }
  const auto indexed = [&] { return unit.indexed_address(list.read_uleb128()); };
  const auto direct = [&] { return read_unsigned(list, encoding.address_size); };
  for (u64 base = unit.root().base_address;;) {
    Range range;
    switch (const u8 kind = list.read<u8>()) {
      case DW_RLE_end_of_list:
        return;
      case DW_RLE_base_addressx:
      case DW_RLE_base_address:
        base = kind == DW_RLE_base_address ? direct() : indexed();
        break;
      case DW_RLE_offset_pair:
        range = {base + list.read_uleb128(), base + list.read_uleb128()};
        break;
      case DW_RLE_startx_endx:
        range = {indexed(), indexed()};
        break;
      case DW_RLE_start_end:
        range = {direct(), direct()};
        break;
      case DW_RLE_startx_length:
      case DW_RLE_start_length:
        range.start = kind == DW_RLE_start_length ? direct() : indexed();
        range.end = range.start + list.read_uleb128();
        break;
      default:
        throw Malformed("A range has an unknown kind");
    }
    ranges.push_back(range);
  }
}

}  // namespace

void read_ranges(const Unit& unit, const Attributes& attributes, std::vector<Range>& ranges) {
  ranges.clear();
  if (attributes.ranges && unit.encoding().version == 5) {
    read_range_list(unit, attributes.ranges, ranges);
  } else if (attributes.ranges) {
    read_range_pairs(unit, attributes.ranges.number, ranges);
  } else if (attributes.low_pc && attributes.high_pc) {
    const u64 start = unit.address_of(attributes.low_pc);
    ranges.push_back({start, is_address_form(attributes.high_pc.form)
                                 ? unit.address_of(attributes.high_pc)
                                 : start + attributes.high_pc.number});
  }
}

CodeRegions::CodeRegions(const ElfFile& file) {
  for (const Section& section : file.sections()) {
    if (!section.is_code() || section.size == 0) continue;
    regions_.push_back({section.address.value, section.address.value + section.size});
  }
  std::ranges::sort(regions_, {}, &Range::start);
}

bool CodeRegions::contains(u64 address) const {
  const auto next = std::ranges::upper_bound(regions_, address, {}, &Range::start);
  return next != regions_.begin() && address < next[-1].end;
}

}  // namespace hotline::binary::dwarf

#include "binary/dwarf/forms.h"

#include <dwarf.h>

#include "base/error.h"

namespace hotline::binary::dwarf {

u64 read_unsigned(ByteCursor& cursor, size_t size) {
  if (size == 4) return cursor.read<u32>();
  if (size == 8) return cursor.read<u64>();
  if (size > 8) throw Malformed("A number is too wide");
  u64 number = 0;
  for (size_t index = 0; index < size; ++index) number |= u64{cursor.read<u8>()} << (8 * index);
  return number;
}

Bytes take_contribution(ByteCursor& section, Encoding& encoding) {
  const u32 length = section.read<u32>();
  encoding.offset_size = length == DWARF3_LENGTH_64_BIT ? 8 : 4;
  return section.take(encoding.offset_size == 8 ? section.read<u64>() : length);
}

std::optional<u8> fixed_size_of(u16 form, const Encoding& encoding) {
  switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
      return 0;
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_flag:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
      return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
      return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
      return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
      return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8:
      return 8;
    case DW_FORM_addr:
      return encoding.address_size;
    case DW_FORM_ref_addr:
      return encoding.version <= 2 ? encoding.address_size : encoding.offset_size;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_sec_offset:
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
      return encoding.offset_size;
    default:
      return std::nullopt;
  }
}

Value read_value(ByteCursor& cursor, u16 form, const Encoding& encoding) {
  if (form == DW_FORM_indirect) form = cursor.read_uleb128();
  switch (form) {
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
      return {form, cursor.read_uleb128()};
    case DW_FORM_sdata:
      return {form, static_cast<u64>(cursor.read_sleb128())};
    case DW_FORM_string:
      return {.form = form, .bytes = bytes_of(cursor.read_c_string())};
    case DW_FORM_data16:
      return {.form = form, .bytes = cursor.take(16)};
    case DW_FORM_block1:
      return {.form = form, .bytes = cursor.take(cursor.read<u8>())};
    case DW_FORM_block2:
      return {.form = form, .bytes = cursor.take(cursor.read<u16>())};
    case DW_FORM_block4:
      return {.form = form, .bytes = cursor.take(cursor.read<u32>())};
    case DW_FORM_block:
    case DW_FORM_exprloc:
      return {.form = form, .bytes = cursor.take(cursor.read_uleb128())};
    default:
      const std::optional<u8> size = fixed_size_of(form, encoding);
      if (!size) throw Malformed("An attribute has an unknown form");
      return {form, read_unsigned(cursor, *size)};
  }
}

}  // namespace hotline::binary::dwarf

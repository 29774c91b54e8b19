#pragma once

#include <optional>
#include <string_view>

#include "base/byte_cursor.h"

namespace hotline::binary::dwarf {

// How wide a unit's values are.
struct Encoding {
  u16 version = 0;
  u8 offset_size = 4;
  u8 address_size = 8;
};

// An attribute's value as stored. Its form says what the number means.
struct Value {
  u16 form = 0;  // DW_FORM_*, or 0 for an attribute that is absent.
  u64 number = 0;
  Bytes bytes;  // Of a block, or of a string that is stored in place.

  explicit operator bool() const { return form != 0; }
};

// All of these throw Malformed.

u64 read_unsigned(ByteCursor& cursor, size_t size);

// Consumes a unit or a line program, and returns what follows its length. Sets the offset size.
Bytes take_contribution(ByteCursor& section, Encoding& encoding);

// Nothing for a form whose size varies.
std::optional<u8> fixed_size_of(u16 form, const Encoding& encoding);

Value read_value(ByteCursor& cursor, u16 form, const Encoding& encoding);

}  // namespace hotline::binary::dwarf

#include "base/byte_cursor.h"

#include "base/error.h"

namespace hotline {
namespace {

struct Leb128 {
  u64 value = 0;
  unsigned bits = 0;
};

Leb128 read_leb128(ByteCursor& cursor) {
  Leb128 number;
  while (number.bits < 64) {
    const u8 byte = cursor.read<u8>();
    number.value |= u64{byte & 0x7fU} << number.bits;
    number.bits += 7;
    if ((byte & 0x80) == 0) return number;
  }
  throw Malformed("a variable-length number has more than 64 bits");
}

}  // namespace

std::string_view ByteCursor::read_c_string() {
  const size_t length = text_of(rest()).find('\0');
  if (length == std::string_view::npos) throw_cut_short();
  return read_padded_string(length + 1);
}

std::string_view ByteCursor::read_padded_string(u64 size) {
  const std::string_view field = text_of(take(size));
  return field.substr(0, field.find('\0'));
}

u64 ByteCursor::read_long_uleb128() { return read_leb128(*this).value; }

i64 ByteCursor::read_long_sleb128() {
  const Leb128 number = read_leb128(*this);
  const unsigned unused_bits = number.bits < 64 ? 64 - number.bits : 0;
  return static_cast<i64>(number.value << unused_bits) >> unused_bits;
}

void ByteCursor::throw_cut_short() { throw Malformed("the data ends too early"); }

}  // namespace hotline

#pragma once

#include <string_view>
#include <vector>

#include "base/bytes.h"

namespace hotline::text::tracepoint {

// One line of a format: "field:char comm[16];  offset:8;  size:16;  signed:0;".
struct Field {
  enum class Storage {
    number,
    array,     // One of size zero takes the rest of the record.
    located,   // The field holds the offset and the size of the bytes,
    relative,  // and here that offset counts from the field's end.
  };

  std::string_view name;
  std::string_view type;
  Storage storage = Storage::number;
  u16 offset = 0;
  u16 size = 0;
  u16 element_size = 1;
  bool is_signed = false;
};

// The fields that the lines before "print fmt:" declare. They point into `format`.
std::vector<Field> read_fields(std::string_view format, u8 long_size);

// Of a C type such as "unsigned short" or "__be32". Zero if it is not known.
u8 size_of_type(std::string_view type, u8 long_size);

// The data of one sample. Whatever lies beyond its end is empty, or zero.
struct Payload {
  Bytes raw;
  bool big_endian = false;

  u64 number_in(Bytes bytes) const;
  Bytes bytes_of(const Field& field) const;
};

// The part of that range which `bytes` has.
Bytes clipped(Bytes bytes, u64 offset, u64 size);

// The value of the low `size` bytes of `bits`.
u64 narrowed(u64 bits, u64 size, bool is_signed);

}  // namespace hotline::text::tracepoint

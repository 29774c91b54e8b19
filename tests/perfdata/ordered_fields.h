#pragma once

#include <string>
#include <utility>

#include <linux/perf_event.h>

#include "base/integers.h"

namespace hotline::perfdata {

// Lays out fields in either byte order, sharing no code with the reader or the encoder.
class OrderedFields {
 public:
  explicit OrderedFields(bool big_endian) : big_endian_(big_endian) {}

  void put(u64 value, int size = 8) {
    for (int byte = 0; byte < size; ++byte) {
      bytes += static_cast<char>(value >> 8 * (big_endian_ ? size - 1 - byte : byte));
    }
  }

  // A word of bit-fields, as (value, width) in the order of their declaration.
  void put_bits(std::initializer_list<std::pair<u64, int>> fields) {
    u64 word = 0;
    int used = 0;
    for (const auto& [value, width] : fields) {
      word |= (value & ((1U << width) - 1)) << (big_endian_ ? 64 - used - width : used);
      used += width;
    }
    put(word);
  }

  void put_record(u32 type, const OrderedFields& body) {
    put(type, 4);
    put(PERF_RECORD_MISC_USER, 2);
    put(8 + body.bytes.size(), 2);
    bytes += body.bytes;
  }

  std::string bytes;

 private:
  bool big_endian_;
};

}  // namespace hotline::perfdata

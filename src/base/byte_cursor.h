#pragma once

#include <string_view>

#include "base/bytes.h"

namespace hotline {

// Reads untrusted bytes from front to back, in this machine's byte order. Every bounds check of
// every parser sits here: a read past the end throws Malformed.
class ByteCursor {
 public:
  explicit ByteCursor(Bytes bytes)
      : start_(bytes.data()), next_(start_), end_(start_ + bytes.size()) {}

  size_t position() const { return next_ - start_; }
  size_t remaining() const { return end_ - next_; }
  bool at_end() const { return next_ == end_; }
  Bytes rest() const { return {next_, end_}; }

  Bytes take(u64 size) {
    if (size > remaining()) [[unlikely]] {
      throw_cut_short();
    }
    next_ += size;
    return {next_ - size, next_};
  }

  void skip(u64 size) { take(size); }

  void seek(u64 position) {
    next_ = start_;
    skip(position);
  }

  template <typename T>
  T read() {
    return load<T>(take(sizeof(T)).data());
  }

  template <typename T>
  PackedArray<T> read_array(u64 count) {
    if (count > remaining() / sizeof(T)) [[unlikely]] {
      throw_cut_short();
    }
    return PackedArray<T>(take(count * sizeof(T)));
  }

  // Consumes the text and its terminating NUL.
  std::string_view read_c_string();

  // Consumes a field of `size` bytes, and returns its text up to the first NUL, if it has one.
  std::string_view read_padded_string(u64 size);

  u64 read_uleb128() {
    const bool is_one_byte = !at_end() && *next_ < 0x80;
    return is_one_byte ? *next_++ : read_long_uleb128();
  }
  i64 read_sleb128() {
    const bool is_one_byte = !at_end() && *next_ < 0x80;
    return is_one_byte ? static_cast<i8>(*next_++ << 1) >> 1 : read_long_sleb128();
  }

 private:
  u64 read_long_uleb128();
  i64 read_long_sleb128();
  [[noreturn]] static void throw_cut_short();

  const u8* start_;
  const u8* next_;
  const u8* end_;
};

}  // namespace hotline

#pragma once

#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/integers.h"

namespace hotline {

using Bytes = std::span<const u8>;
using ByteBuffer = std::vector<u8>;

inline std::string_view text_of(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Bytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const u8*>(text.data()), text.size()};
}

// Reads a T at any alignment. The caller has checked the bounds; if not, use ByteCursor.
template <typename T>
  requires std::is_trivially_copyable_v<T>
T load(const u8* source) {
  T value;
  std::memcpy(&value, source, sizeof value);
  return value;
}

inline void append_bytes(ByteBuffer& buffer, Bytes bytes) {
  buffer.insert(buffer.end(), bytes.begin(), bytes.end());
}

inline void append_c_string(ByteBuffer& buffer, std::string_view text) {
  append_bytes(buffer, bytes_of(text));
  buffer.push_back(0);
}

template <typename T>
  requires std::is_trivially_copyable_v<T>
void append(ByteBuffer& buffer, const T& value) {
  const size_t end = buffer.size();
  buffer.resize(end + sizeof value);
  std::memcpy(buffer.data() + end, &value, sizeof value);
}

// An array of T inside foreign bytes, which need not be aligned for T.
template <typename T>
class PackedArray {
 public:
  struct Iterator {
    const u8* position;

    T operator*() const { return load<T>(position); }
    void operator++() { position += sizeof(T); }
    bool operator==(const Iterator&) const = default;
  };

  PackedArray() = default;
  explicit PackedArray(Bytes bytes) : bytes_(bytes) {}
  explicit PackedArray(std::span<const T> values)
      : bytes_(reinterpret_cast<const u8*>(values.data()), values.size_bytes()) {}

  size_t size() const { return bytes_.size() / sizeof(T); }
  bool empty() const { return bytes_.empty(); }
  Bytes bytes() const { return bytes_; }
  T operator[](size_t index) const { return load<T>(&bytes_[index * sizeof(T)]); }
  Iterator begin() const { return {bytes_.data()}; }
  Iterator end() const { return {bytes_.data() + size() * sizeof(T)}; }

 private:
  Bytes bytes_;
};

}  // namespace hotline

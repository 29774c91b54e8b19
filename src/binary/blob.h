#pragma once

#include <memory>

#include "base/bytes.h"

namespace hotline::binary {

// Bytes that stay where they are when their owner moves. They start out uninitialised, so memory
// is spent only on those that get written, whatever size a damaged file claims.
class Blob {
 public:
  Blob() = default;
  explicit Blob(size_t size) : data_(std::make_unique_for_overwrite<u8[]>(size)), size_(size) {}

  static Blob copy_of(Bytes bytes) {
    Blob blob(bytes.size());
    if (!bytes.empty()) std::memcpy(blob.data_.get(), bytes.data(), bytes.size());
    return blob;
  }

  Bytes bytes() const { return {data_.get(), size_}; }
  std::span<u8> writable() { return {data_.get(), size_}; }
  size_t size() const { return size_; }

 private:
  std::unique_ptr<u8[]> data_;
  size_t size_ = 0;
};

// The NUL-terminated text at `offset` of a string table. Empty if there is none. It is cut to
// 64 KiB, or each of a million symbols could scan the whole table.
inline std::string_view string_at(Bytes table, u64 offset) {
  if (offset >= table.size()) return {};
  constexpr size_t longest = 64 << 10;
  const std::string_view rest = text_of(table.subspan(offset)).substr(0, longest);
  const size_t end = rest.find('\0');
  return end == std::string_view::npos && rest.size() < longest ? "" : rest.substr(0, end);
}

}  // namespace hotline::binary

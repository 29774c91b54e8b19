#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "binary/blob.h"
#include "binary/place.h"

namespace hotline::binary {

// What tells one state of one file from another.
struct FileStamp {
  u64 device = 0;
  u64 inode = 0;
  u64 size = 0;
  i64 modified_ns = 0;

  static FileStamp of(const Descriptor& file);
  bool operator==(const FileStamp&) const = default;
};

// A file as it was when it was found. Any thread may read.
//
// Other people may truncate or rewrite it at any time, so it is copied piece by piece, never
// mapped, and a read from a file that has changed fails. It owns no descriptor: it borrows one for
// as long as somebody else holds that, and then opens its place again for each read.
class InputFile {
 public:
  InputFile(Place place, const SharedDescriptor& descriptor);
  // Bytes in memory. `label` stands for their place in messages.
  InputFile(std::string label, Blob content);

  const Place& place() const { return place_; }
  u64 size() const { return size_; }
  // Nothing for bytes in memory.
  std::optional<i64> modified_ns() const;

  // Throw Error unless all the bytes are there.
  Blob read(u64 offset, u64 size) const;
  void read_into(u64 offset, std::span<u8> buffer) const;
  void for_each_block(const std::function<void(Bytes)>& use) const;

  // A descriptor of the unchanged file. A miss for bytes in memory.
  Lookup<SharedDescriptor> open() const;
  // The descriptor that it borrows, if that is still held and the file has not changed.
  SharedDescriptor borrowed() const;
  // From now on, reads through a descriptor of the same content.
  void borrow(const SharedDescriptor& descriptor) const;

 private:
  void check_range(u64 offset, u64 size) const;
  bool is_unchanged(const Descriptor& file) const;

  Place place_;
  std::optional<Blob> content_;
  mutable std::mutex mutex_;
  mutable std::weak_ptr<const Descriptor> descriptor_;
  mutable FileStamp stamp_;
  u64 size_;
};

}  // namespace hotline::binary

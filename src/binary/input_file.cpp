#include "binary/input_file.h"

#include <algorithm>

#include <sys/stat.h>

#include "base/error.h"

namespace hotline::binary {
namespace {

constexpr u64 largest_read = u64{4} << 30;
constexpr const char* changed_while_in_use = "The file changed while it was in use";

}  // namespace

FileStamp FileStamp::of(const Descriptor& file) {
  struct stat status{};
  if (fstat(file.get(), &status) != 0) return {};
  return {status.st_dev, status.st_ino, static_cast<u64>(status.st_size),
          static_cast<i64>(static_cast<u64>(status.st_mtim.tv_sec) * 1'000'000'000 +
                           status.st_mtim.tv_nsec)};
}

InputFile::InputFile(Place place, const SharedDescriptor& descriptor)
    : place_(std::move(place)),
      descriptor_(descriptor),
      stamp_(FileStamp::of(*descriptor)),
      size_(stamp_.size) {}

InputFile::InputFile(std::string label, Blob content)
    : place_{.path = std::move(label)}, content_(std::move(content)), size_(content_->size()) {}

std::optional<i64> InputFile::modified_ns() const {
  const std::lock_guard lock(mutex_);
  return content_ ? std::nullopt : std::optional(stamp_.modified_ns);
}

void InputFile::for_each_block(const std::function<void(Bytes)>& use) const {
  ByteBuffer buffer(std::min<u64>(size_, 256 << 10));
  for (u64 offset = 0; offset < size_; offset += buffer.size()) {
    const std::span<u8> block =
        std::span(buffer).first(std::min<u64>(buffer.size(), size_ - offset));
    read_into(offset, block);
    use(block);
  }
}

Blob InputFile::read(u64 offset, u64 size) const {
  check_range(offset, size);
  Blob blob(size);
  read_into(offset, blob.writable());
  return blob;
}

void InputFile::read_into(u64 offset, std::span<u8> buffer) const {
  check_range(offset, buffer.size());
  if (content_) {
    std::copy_n(content_->bytes().data() + offset, buffer.size(), buffer.data());
    return;
  }
  const Lookup<SharedDescriptor> file = open();
  if (!file) throw Error(file.miss().reason);
  if (read_at(**file, offset, buffer) != buffer.size() || !is_unchanged(**file)) {
    throw Error(changed_while_in_use);
  }
}

Lookup<SharedDescriptor> InputFile::open() const {
  if (content_) return Miss{"Not a file"};
  if (SharedDescriptor held = borrowed()) return held;
  Lookup<Descriptor> file = place_.open();
  if (!file) return file.miss();
  if (!is_unchanged(*file)) return Miss{changed_while_in_use};
  return std::make_shared<const Descriptor>(std::move(*file));
}

SharedDescriptor InputFile::borrowed() const {
  const std::lock_guard lock(mutex_);
  SharedDescriptor held = descriptor_.lock();
  return held && FileStamp::of(*held) == stamp_ ? held : nullptr;
}

void InputFile::borrow(const SharedDescriptor& descriptor) const {
  const std::lock_guard lock(mutex_);
  descriptor_ = descriptor;
  stamp_ = FileStamp::of(*descriptor);
}

void InputFile::check_range(u64 offset, u64 size) const {
  if (offset > size_ || size > size_ - offset) throw Malformed("The file is cut short");
  if (size > largest_read) throw Malformed("A part of the file is larger than 4 GiB");
}

bool InputFile::is_unchanged(const Descriptor& file) const {
  const std::lock_guard lock(mutex_);
  return FileStamp::of(file) == stamp_;
}

}  // namespace hotline::binary

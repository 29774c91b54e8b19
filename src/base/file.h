#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <sys/resource.h>

#include "base/bytes.h"
#include "base/lookup.h"

namespace hotline {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// Opens `path` for reading if it is a regular file. FIFOs and devices are never opened, so a path
// that somebody else chose can neither block nor have side effects.
Lookup<Descriptor> open_regular_file(const std::string& path);

// The same, with `path` and every symlink on it resolved as if the folder `root` were "/".
Lookup<Descriptor> open_regular_file_in(const Descriptor& root, const std::string& path);

// Whether becoming root is worth advising: the file is there, and this user may not read it.
bool needs_root_to_read(const std::string& path);

// A whole regular file, /proc and /sys files included. One larger than `limit` is a miss.
Lookup<std::string> read_file(const std::string& path, size_t limit = size_t{1} << 30);
Lookup<std::string> read_file(const Descriptor& file, size_t limit = size_t{1} << 30);

// Fills as much of `buffer` as the file has at `offset`, and returns how much that is.
size_t read_at(const Descriptor& file, u64 offset, std::span<u8> buffer);

// Returns 0, or the errno value of the write that failed.
[[nodiscard]] int write_all(int descriptor, Bytes bytes);

// Creates or replaces `path` in one step: a failure throws and leaves the old file as it was, and
// a symlink there is replaced, not followed.
void replace_file(const std::string& path, std::string_view content);

// TMPDIR, or else /tmp.
std::string temporary_folder();

// A new, empty file in temporary_folder(). It has no name, so it goes with its last descriptor.
Lookup<Descriptor> open_unnamed_file();

// Lets this process open as many files as it may. Returns the limit as it was.
rlimit raise_descriptor_limit();

// What follows the last slash.
std::string_view base_name(std::string_view path);

}  // namespace hotline

#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "archive/reader.h"
#include "base/file.h"
#include "perfdata/format.h"

namespace hotline::perfdata {

// A regular file or a pipe that is being read. Failures throw Error.
class InputFile {
 public:
  // "-" is standard input. Refuses devices, and without `force` the files of other users.
  InputFile(const std::string& path, bool force);
  // A member of an archive, under the archive's name.
  InputFile(const archive::Reader& archive, const std::string& member);

  const std::string& name() const { return name_; }
  // Not known for a pipe.
  std::optional<u64> size() const { return size_; }
  std::chrono::nanoseconds modified() const { return modified_; }  // Since 1970.

  // Returns how much it read: zero only at the end. A pipe ignores `offset`, and gives what it has.
  size_t read_some(u64 offset, std::span<u8> buffer) const;

  // Shorter than asked for if the input is.
  ByteBuffer read(Section section) const;

  // Makes a pipe seekable, by copying `start`, which was read from it, and the rest to a
  // temporary file.
  void spool(Bytes start);

  // For a file that starts like an archive. It must have a size. Throws Malformed.
  std::shared_ptr<const archive::Reader> as_archive() &&;

 private:
  void examine(bool force);

  std::string name_;
  Descriptor file_;
  std::optional<u64> size_;
  std::chrono::nanoseconds modified_{};
};

// The files of the recording at `path`. The first has the header; a folder from
// `perf record --threads` has more, with nothing but records.
std::vector<InputFile> open_recording_files(const std::string& path, bool force);
std::vector<InputFile> open_recording_files(const archive::Reader& archive);

}  // namespace hotline::perfdata

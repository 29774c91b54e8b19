#pragma once

#include <string>

#include "base/file.h"

namespace hotline::perfdata {

// Where a recording goes. Every call throws Error if it fails, and so does each later one, since
// bytes that follow a gap would be worse than none.
class OutputFile {
 public:
  // See Writer for what `path` may be.
  explicit OutputFile(const std::string& path);

  bool is_pipe() const { return is_pipe_; }
  u64 size() const { return size_; }

  void append(Bytes bytes);
  void overwrite_start(Bytes bytes);

 private:
  void create(const std::string& path);
  void check() const;

  std::string name_;
  Descriptor file_;
  bool is_pipe_ = true;
  u64 size_ = 0;
  int error_number_ = 0;
};

}  // namespace hotline::perfdata

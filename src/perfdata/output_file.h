#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "base/file.h"

namespace hotline::perfdata {

// Where a recording goes. A write throws Error if it fails, and so does each later one, since bytes
// that follow a gap would be worse than none.
//
// A file starts under a staging name beside its path, and vanishes unless its run begins. An
// earlier recording moves to PATH.old only when the new one takes the path. The file is locked
// under either name, which keeps a second recorder out.
class OutputFile {
 public:
  // See Writer for what `path` may be. Throws Error, with nothing touched.
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  bool is_pipe() const { return is_pipe_; }
  u64 size() const { return size_; }
  // The path or "standard output". After finish(), it is where the recording really is.
  const std::string& name() const { return name_; }

  void append(Bytes bytes);
  void overwrite_start(Bytes bytes);

  // The run has begun. A free path is taken now, and any other after `trial`, or at the end.
  void begin(std::chrono::milliseconds trial);
  void take_path_if_due();
  // The run has come to nothing. If the path has not been taken yet, it never is.
  void abandon() { due_.reset(); }
  bool is_abandoned() const { return is_staged_ && !due_; }

  // After the last write. If another program has moved or removed the file, this finds or restores
  // it. Returns what the user should be told of that, or nothing.
  std::string finish();

 private:
  void create();
  void take_path();
  std::string rescue();
  void check() const;

  std::string name_;
  std::string staging_path_;
  Descriptor file_;
  bool is_pipe_ = true;
  bool is_staged_ = false;
  std::optional<std::chrono::steady_clock::time_point> due_;
  std::optional<std::string> why_displaced_;
  u64 size_ = 0;
  int error_number_ = 0;
};

}  // namespace hotline::perfdata

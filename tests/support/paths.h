#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace hotline::test {

std::string hotline_program();
// The interpreter that /usr/bin/python3 leads to, with its version in its name.
std::string debian_python();
std::string source_path(std::string_view relative);
std::string build_path(std::string_view relative);

// A file among the public recordings in shared/ beside the checkout. It may not exist.
std::string shared_recording(std::string_view name);

// A new folder that any user may write to, removed with its content at the end of the test.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

  // Returns the file's path.
  std::string write(std::string_view name, std::string_view content) const;
  // Throws if there is no such file.
  std::string read(std::string_view name) const;

 private:
  std::string path_;
};

}  // namespace hotline::test

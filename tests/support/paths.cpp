#include "support/paths.h"

#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "base/file.h"

namespace hotline::test {

std::string hotline_program() { return build_path("hotline"); }

std::string debian_python() { return std::filesystem::weakly_canonical("/usr/bin/python3"); }

std::string source_path(std::string_view relative) {
  return SOURCE_DIR "/" + std::string(relative);
}

std::string build_path(std::string_view relative) { return BUILD_DIR "/" + std::string(relative); }

std::string shared_recording(std::string_view name) {
  return source_path("../shared/recordings/" + std::string(name));
}

TempDir::TempDir() : path_("/tmp/hotline-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot create " + path_);
  std::filesystem::permissions(path_, std::filesystem::perms::all);
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::write(std::string_view name, std::string_view content) const {
  const std::filesystem::path path = *this / name;
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

std::string TempDir::read(std::string_view name) const {
  const Lookup<std::string> content = read_file(*this / name);
  if (!content) throw std::runtime_error(*this / name + ": " + content.miss().reason);
  return *content;
}

}  // namespace hotline::test

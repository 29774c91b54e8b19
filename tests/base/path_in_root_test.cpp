#include "base/path_in_root.h"

#include <random>

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include "base/error.h"
#include "support/paths.h"

namespace hotline::path_in_root_test {

namespace fs = std::filesystem;

std::string result_of(const Descriptor& handle) {
  struct stat status{};
  if (!handle || fstat(handle.get(), &status) != 0) return errno_text(errno);
  return "inode " + std::to_string(status.st_ino);
}

TEST(PathInRoot, TheWalkEndsWhereOpenat2Does) {
  if (!kernel_has_openat2()) GTEST_SKIP() << "skipped because this kernel has no openat2";
  const test::TempDir folder;
  for (const char* file : {"file", "root/file", "root/dir/file", "root/dir/dir/file"}) {
    folder.write(file, "");
  }
  const std::pair<std::string, std::string> links[] = {
      {"up", "../.."},           {"top", "/"},
      {"dir/up", "../../file"},  {"dir/top", "/dir/./dir/"},
      {"loop", "loop"},          {"dir/loop", "../up/dir/top/.."},
      {"out", folder / "file"},  {"dir/out", "file/"},
      {"dir/dir/out", "nowhere"}};
  for (const auto& [name, target] : links) fs::create_symlink(target, folder / ("root/" + name));
  const Descriptor root(open((folder / "root").c_str(), O_PATH));

  const std::vector<std::string> names{"",     ".",  "..",  "dir",  "dir", "file",
                                       "root", "up", "top", "loop", "out"};
  std::mt19937 random(1);
  std::set<std::string> results;
  for (int round = 0; round < 5000; ++round) {
    std::string path = names[random() % names.size()];
    for (size_t more = random() % 5; more > 0; --more) path += "/" + names[random() % names.size()];
    const std::string kernels = result_of(reach_in_root(root, path));
    ASSERT_EQ(result_of(walk_in_root(root, path)), kernels) << path;
    results.insert(kernels);
  }
  // Three files, three folders and three errors.
  EXPECT_EQ(results.size(), 9);
}

TEST(PathInRoot, TheWalkTakesAMagicLinkAsText) {
  const Descriptor root(open("/proc/self", O_PATH));
  EXPECT_EQ(result_of(walk_in_root(root, "/root/etc/passwd")), errno_text(ENOENT));
}

}  // namespace hotline::path_in_root_test

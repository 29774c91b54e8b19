#include "base/file.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include "base/error.h"
#include "support/paths.h"

namespace hotline::file_test {

namespace fs = std::filesystem;

TEST(File, OpensOnlyRegularFiles) {
  const test::TempDir folder;
  ASSERT_EQ(mkfifo((folder / "fifo").c_str(), 0600), 0);
  EXPECT_EQ(open_regular_file(folder / "fifo").miss().reason, "Not a regular file");
  EXPECT_EQ(open_regular_file("/dev/null").miss().reason, "Not a regular file");
  EXPECT_EQ(open_regular_file(folder.path()).miss().reason, "Is a directory");
  EXPECT_EQ(open_regular_file(folder / "none").miss().reason, "No such file or directory");
}

TEST(File, ResolvesInsideARoot) {
  const test::TempDir folder;
  folder.write("secret", "outside");
  folder.write("root/secret", "inside");
  fs::create_symlink("../secret", folder / "root/relative");
  fs::create_symlink(folder / "secret", folder / "root/absolute");
  const Descriptor root(open((folder / "root").c_str(), O_PATH));
  EXPECT_EQ(*read_file(*open_regular_file_in(root, "/relative")), "inside");
  EXPECT_FALSE(open_regular_file_in(root, "/absolute"));
}

TEST(File, RefusesAFilePastTheLimit) {
  const test::TempDir folder;
  EXPECT_EQ(read_file(folder.write("big", "12345"), 4).miss().reason, "Larger than 4 bytes");
  EXPECT_FALSE(read_file("/proc/self/maps", 4));
}

TEST(File, ReplacesASymlinkRatherThanItsTarget) {
  const test::TempDir folder;
  fs::create_symlink(folder.write("target", "kept"), folder / "link");
  replace_file(folder / "link", "new");
  EXPECT_EQ(folder.read("link"), "new");
  EXPECT_EQ(folder.read("target"), "kept");
}

TEST(File, LeavesNoDraftAfterAFailure) {
  const test::TempDir folder;
  folder.write("taken/file", "");
  EXPECT_THROW(replace_file(folder / "taken", "new"), Error);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

}  // namespace hotline::file_test

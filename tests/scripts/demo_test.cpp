#include <gmock/gmock.h>

#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::demo_test {

// The script, in a tree whose build is this one.
TEST(Demo, ShowsTheExampleAndItsAnnotationWithoutATerminal) {
  NEEDS(sampling());
  namespace fs = std::filesystem;
  const test::TempDir tree;
  fs::permissions(tree.write("scripts/build", "#!/bin/sh\n"), fs::perms::owner_all);
  fs::copy(test::source_path("scripts/demo"), tree / "scripts/demo");
  fs::create_directory(tree / "build");
  fs::create_directory_symlink(test::build_path(""), tree / "build/release");

  const std::string out = test::output_of({tree / "scripts/demo"});
  EXPECT_THAT(out, testing::ContainsRegex("% +word_count +\\[\\.\\] checksum"));
  EXPECT_THAT(out, testing::HasSubstr("div"));
}

}  // namespace hotline::demo_test

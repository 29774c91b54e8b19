#include <gmock/gmock.h>

#include "base/file.h"
#include "support/subprocess.h"

namespace hotline::check_layers_test {

test::Outcome check(const std::string& file, const std::string& content) {
  const test::TempDir tree;
  tree.write("docs/architecture.md", *read_file(test::source_path("docs/architecture.md")));
  tree.write(file, content);
  return test::run({test::source_path("scripts/check-layers"), tree.path()});
}

TEST(CheckLayers, AllowsWhatTheTableDoes) {
  const char* includes =
      "#include <sys/mman.h>\n#include \"base/file.h\"\n#include \"records/record.h\"\n";
  EXPECT_EQ(check("src/capture/ring.cpp", includes).status, 0);
  EXPECT_EQ(check("src/commands/top.cpp", "#include \"tui/view.h\"\n").status, 0);
}

TEST(CheckLayers, FailsOnAnIncludeAgainstTheTable) {
  for (const char* include : {"\"tui/view.h\"", "<tui/view.h>", "\"../tui/view.h\""}) {
    const test::Outcome outcome = check("src/analysis/a/b.h", std::string("\n#include ") + include);
    EXPECT_NE(outcome.status, 0) << include;
    EXPECT_THAT(outcome.out, testing::HasSubstr("src/analysis/a/b.h:2: analysis may not use"));
  }
}

}  // namespace hotline::check_layers_test

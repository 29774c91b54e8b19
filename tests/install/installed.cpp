#include "install/installed.h"

#include <gmock/gmock.h>

#include "support/programs.h"
#include "support/terminal.h"

namespace hotline::test::install {

Installed::Installed() {
  output_of({"cmake", "--install", build_path(""), "--prefix", prefix_.path()});
}

void expect_main_commands_work(const std::string& hotline) {
  const Arguments flags{"-O2", "-g", "-pthread", "-static"};
  const std::string busy =
      build_program("slowdown.c", {.flags = flags + Arguments{"-DROUNDS=5000"}});
  const TempDir folder;
  const RunOptions there{.folder = folder.path()};
  {
    const Terminal top({hotline, "top", "-o", "perf.data", "--", busy}, {.run = there});
    ASSERT_TRUE(top.shows("(9[0-9]|100)\\.[0-9]+%.* stir"));
    top.press({"Q"});
    ASSERT_TRUE(top.shows("\\[exit 0\\]"));
  }
  const std::string listing = output_of({hotline, "annotate", "--stdio", "planted"}, there);
  EXPECT_THAT(listing, testing::ContainsRegex("[0-9] .*mulq? "));
  EXPECT_THAT(listing, testing::HasSubstr("state ^ (state >> 29)"));

  output_of({hotline, "record", "-g", build_program("capture/burn.c", {.flags = flags}), "300"},
            there);
  EXPECT_THAT(output_of({hotline, "export", "--format", "folded", "-o", "-"}, there),
              testing::ContainsRegex("_start;.*main;(.*;)?heavy"));

  const std::string sharing = build_program("sharing/two_globals.c", {.flags = flags});
  const std::string findings = output_of({hotline, "c2c", "--", sharing, "2000", "pinned"}, there);
  EXPECT_THAT(findings, testing::HasSubstr("FALSE SHARING"));
  EXPECT_THAT(findings, testing::HasSubstr("bytes_out"));
}

}  // namespace hotline::test::install

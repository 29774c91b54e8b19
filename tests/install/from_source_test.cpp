// These build the last commit, and not what has been edited since.

#include <gmock/gmock.h>

#include "install/installed.h"
#include "install/other_root.h"

namespace hotline::test::install {

using testing::ContainsRegex;
using testing::HasSubstr;

class SlowFromSource : public testing::Test {
 protected:
  void SetUp() override {
    NEEDS(other_roots());
    NEEDS(sampling());
    NEEDS(two_cpus());
    NEEDS(file(source_path(".git")));
  }

  void clone_on(const std::string& suite) const {
    system.install_debian(suite, "git");
    const Outcome clone =
        system.shell("git config --global safe.directory '*'; git clone 'file://" +
                     source_path("") + "' hotline");
    ASSERT_EQ(clone.status, 0) << clone;
  }

  OtherRoot system;
};

TEST_F(SlowFromSource, TheDemoBuildsAndRunsOnDebian13) {
  ASSERT_NO_FATAL_FAILURE(clone_on("trixie"));
  const Outcome demo = system.shell("hotline/scripts/demo");
  ASSERT_EQ(demo.status, 0) << demo;
  EXPECT_THAT(demo.out, ContainsRegex("% +word_count +\\[\\.\\] checksum"));
  EXPECT_THAT(demo.out, HasSubstr("div"));
  expect_main_commands_work(system.entrance_to("/root/hotline/build/release/hotline"));
}

TEST_F(SlowFromSource, PlainCMakeSaysWhatToInstallAndThenBuildsOnUnstable) {
  ASSERT_NO_FATAL_FAILURE(clone_on("unstable"));
  const std::string configure = "cd hotline; cmake -B build -DBUILD_TESTING=OFF";
  const Outcome refusal =
      system.shell("apt-get install -y --no-install-recommends g++ cmake make;" + configure);
  EXPECT_THAT(refusal.err, HasSubstr("fmt 9.1 or later"));
  const size_t advice = refusal.err.find("apt install ");
  ASSERT_NE(advice, std::string::npos) << refusal;

  const Outcome build =
      system.shell(refusal.err.substr(advice, refusal.err.find('\n', advice) - advice) +
                   " -y --no-install-recommends;" + configure +
                   "; cmake --build build --parallel $(nproc) --target hotline;"
                   "apt-get install -y $(apt-cache pkgnames libllvm | grep -x 'libllvm[0-9]*' | "
                   "sort | tail -n 1)");
  ASSERT_EQ(build.status, 0) << build;
  expect_main_commands_work(system.entrance_to("/root/hotline/build/hotline"));
}

}  // namespace hotline::test::install

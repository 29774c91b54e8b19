#include <filesystem>

#include <gmock/gmock.h>

#include "install/installed.h"
#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::test::install {

using testing::HasSubstr;

class SlowPackage : public testing::Test {
 protected:
  void SetUp() override {
    NEEDS(root());
    NEEDS(sampling());
    NEEDS(two_cpus());
    NEEDS(no_sanitizer());
    NEEDS(program("dpkg-shlibdeps"));
    if (run({"dpkg", "--status", "hotline"}).status == 0) {
      GTEST_SKIP() << "skipped because it would replace the hotline package that is installed";
    }
    output_of({"cpack", "--config", build_path("CPackConfig.cmake"), "-B", folder.path()});
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
      if (entry.path().extension() == ".deb") package = entry.path();
    }
  }

  void TearDown() override {
    if (package.empty()) return;
    output_of({"dpkg", "--purge", "hotline"}, as_administrator);
    EXPECT_FALSE(std::filesystem::exists("/usr/bin/hotline"));
  }

  // "libllvm19", for the library that the program loads as libLLVM.so.19.1.
  static std::string owner_of(const std::string& library) {
    const std::string found = output_of({"dpkg", "--search", "/usr/lib/*-linux-gnu/" + library});
    return found.substr(0, found.find(':'));
  }

  const RunOptions as_administrator{.environment = {"PATH=/usr/sbin:/usr/bin:/sbin:/bin"}};
  TempDir folder;
  std::string package;
};

TEST_F(SlowPackage, InstallsAndWorks) {
  const std::string depends = output_of({"dpkg-deb", "--field", package, "Depends"});
  const std::string wanted = depends + output_of({"dpkg-deb", "--field", package, "Recommends"});
  EXPECT_THAT(depends, HasSubstr("libdw1"));
  EXPECT_THAT(depends, HasSubstr(owner_of("libLLVM.so.19.1")));
  for (const char* library : {"libpfm.so.4", "libdebuginfod.so.1", "libcurl.so.4"})
    EXPECT_THAT(wanted, HasSubstr(owner_of(library)));

  const std::string files = output_of({"dpkg-deb", "--contents", package});
  for (const char* file : {"man/man1/hotline.1.gz", "bash-completion/completions/hotline",
                           "zsh/vendor-completions/_hotline",
                           "fish/vendor_completions.d/hotline.fish", "doc/hotline/copyright"}) {
    EXPECT_THAT(files, HasSubstr(std::string("./usr/share/") + file));
  }
  output_of({"dpkg", "--install", package}, as_administrator);
  EXPECT_THAT(files, HasSubstr("./usr/lib/systemd/system/hotline.service"));
  EXPECT_EQ(output_of({"find", "/etc", "-name", "hotline.service"}), "");
  expect_main_commands_work("/usr/bin/hotline");
}

// It builds the last commit, and not what has been edited since.
TEST(SlowClone, BuildsInstallsAndWorksOutsideTheCheckout) {
  NEEDS(sampling());
  NEEDS(two_cpus());
  NEEDS(file(source_path(".git")));
  const TempDir folder;
  const std::string clone = folder / "clone";
  output_of({"git", "-c", "safe.directory=*", "clone", "file://" + source_path(""), clone});

  // With paths made relative, the compiler cache serves whatever an earlier clone compiled.
  const char* chosen_cache = std::getenv("CCACHE_DIR");
  const std::string cache = chosen_cache != nullptr ? chosen_cache : build_path("clone-cache");
  const RunOptions building{
      .folder = clone,
      .environment = {"CCACHE_DIR=" + cache, "CCACHE_BASEDIR=" + clone, "CCACHE_NOHASHDIR=1"},
      .timeout = std::chrono::minutes(28)};
  output_of({"scripts/build"}, building);
  output_of({"cmake", "--install", "build/release", "--prefix", folder / "prefix"}, building);
  std::filesystem::remove_all(clone);
  expect_main_commands_work(folder / "prefix/bin/hotline");
}

}  // namespace hotline::test::install

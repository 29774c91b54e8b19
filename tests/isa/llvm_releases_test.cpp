#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/programs.h"
#include "support/work_folder.h"

namespace hotline::test::llvm_releases {

using testing::ContainsRegex;
using testing::HasSubstr;

// The loader gives up on a name once it has found an empty file.
void hide_releases_from(int first, const TempDir& folder) {
  for (int release = first; release < 40; ++release) {
    folder.write(fmt::format("libLLVM.so.{}.1", release), "");
    folder.write(fmt::format("libLLVM-{}.so.1", release), "");
    folder.write(fmt::format("libLLVM-{}.so", release), "");
  }
}

using WithoutLlvm = InWorkFolder;

TEST_F(WithoutLlvm, DoctorAndAnnotateSayWhatToInstall) {
  EXPECT_THAT(output({"doctor"}), ContainsRegex("Annotation +yes +LLVM [0-9]+ \\(libLLVM"));
  hide_releases_from(14, folder);
  here.environment.push_back("LD_LIBRARY_PATH=" + folder.path());
  EXPECT_THAT(
      output({"doctor"}),
      ContainsRegex("Annotation +no +there is no library of LLVM 14 or later\n +-> install"));
  output({"record", build_program("capture/burn.c"), "100"});
  EXPECT_THAT(output({"report", "--stdio"}), HasSubstr("heavy"));
  const Outcome annotation = hotline({"annotate", "--stdio", "heavy"});
  EXPECT_EQ(annotation.status, 1);
  EXPECT_THAT(annotation.err, HasSubstr("install LLVM's library, 14 or later"));
}

class SlowLlvmRelease : public testing::TestWithParam<int> {};

TEST_P(SlowLlvmRelease, PassesTheDisassemblersTestsInSilence) {
  NEEDS(program("apt-get"));
  const std::string package = fmt::format("libllvm{}", GetParam());
  // Debian 13 has dropped the old ones, and Debian 12 has the newest only among its updates.
  const Arguments suite = GetParam() < 19 ? Arguments{"--suite", "bookworm"} : Arguments{};
  const std::string root =
      path_from_script("unpack-packages", suite + Arguments{"--alone", package, "amd64", package});
  const TempDir hiding;
  hide_releases_from(GetParam() + 1, hiding);
  const RunOptions options{
      .environment = {fmt::format("LD_LIBRARY_PATH={}:{}/usr/lib/x86_64-linux-gnu", hiding.path(),
                                  root)},
      .timeout = std::chrono::minutes(10)};
  EXPECT_THAT(run_hotline({"doctor"}, options).out,
              HasSubstr(fmt::format("LLVM {} (", GetParam())));
  const Outcome tests =
      run({build_path("isa_tests"), "--gtest_filter=Disassembler.*:*SlowWholeLibc*"}, options);
  EXPECT_EQ(tests.status, 0) << tests;
  EXPECT_THAT(tests.out, ContainsRegex("PASSED +\\] [1-9][0-9] tests"));
  EXPECT_EQ(tests.err, "");
}

INSTANTIATE_TEST_SUITE_P(Slow, SlowLlvmRelease, testing::Values(14, 15, 16, 22));

}  // namespace hotline::test::llvm_releases

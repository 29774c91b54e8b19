// What Linux 4.18 lacks costs only what `doctor` says.

#include <csignal>

#include <gmock/gmock.h>

#include "support/programs.h"
#include "support/work_folder.h"

namespace hotline::test::old_kernel {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class OldKernel : public InWorkFolder, public testing::WithParamInterface<const char*> {
 protected:
  static Arguments old(const Arguments& arguments) {
    return as_on_linux_4_18(GetParam()) + Arguments{hotline_program()} + arguments;
  }
  static std::string burn() { return build_program("capture/burn.c"); }
};

TEST_P(OldKernel, DoctorNamesAllThatIsMissing) {
  const std::string findings = output_of(old({"doctor"}), here);
  for (const std::string name : {"attr.ksymbol", "pidfd_open", "openat2", "attr.build_id",
                                 "WEIGHT_STRUCT", "PERF_FORMAT_LOST"}) {
    EXPECT_THAT(findings, ContainsRegex("\n" + name + " +no +missing or refused \\(Linux [56]"));
  }
  EXPECT_THAT(findings, ContainsRegex("Own processes +yes"));
  EXPECT_THAT(findings, Not(HasSubstr("process_vm_readv")));
}

TEST_P(OldKernel, RecordsStacksAndPassesOnTheExitStatus) {
  const Outcome outcome = run(old({"record", "-g", "sh", "-c", burn() + " 400; exit 7"}), here);
  EXPECT_EQ(outcome.status, 7) << outcome;
  EXPECT_THAT(output_of(old({"export", "--format", "folded", "-o", "-"}), here),
              ContainsRegex("_start;.*main;(.*;)?heavy"));
  EXPECT_THAT(output_of(old({"annotate", "--stdio", "heavy"}), here), HasSubstr("ret"));
}

TEST_P(OldKernel, CountsWaitsAndWatches) {
  EXPECT_THAT(run(old({"stat", burn(), "50"}), here).err, HasSubstr("task-clock"));
  output_of(old({"record", "--wall", "sleep", "0.5"}), here);
  EXPECT_THAT(output({"report", "--stdio"}), HasSubstr("nanosleep"));
  EXPECT_THAT(output_of(old({"top", "--stdio", burn(), "300"}), here), HasSubstr("heavy"));
}

TEST_P(OldKernel, WaitsForAGrandchildThatIsSlowToExit) {
  folder.write("slow", "trap 'sleep 0.5; touch done; exit' TERM; touch ready; sleep 60 & wait");
  Subprocess recorder(old({"record", "sh", "-c", "sh slow & wait"}), here);
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(folder / "ready"); }));
  recorder.signal(SIGTERM);
  recorder.wait();
  EXPECT_TRUE(std::filesystem::exists(folder / "done"));
}

TEST_P(OldKernel, APathStaysInsideItsRoot) {
  namespace fs = std::filesystem;
  const std::string program = folder / "burn";
  fs::copy_file(burn(), program);
  output_of(old({"record", "-N", program, "200"}), here);
  fs::rename(program, folder / "outside");
  fs::create_directories(folder / ("root" + folder.path()));
  fs::create_symlink("../../../../../../.." + folder / "outside", folder / ("root" + program));
  const Arguments report = old({"report", "--stdio", "--symfs", folder / "root"});
  EXPECT_THAT(output_of(report, here), Not(HasSubstr("heavy")));
  fs::rename(folder / "outside", folder / ("root" + folder / "outside"));
  EXPECT_THAT(output_of(report, here), HasSubstr("heavy"));
}

INSTANTIATE_TEST_SUITE_P(Refusals, OldKernel, testing::Values("ENOSYS", "EPERM"));

}  // namespace hotline::test::old_kernel

#include <filesystem>

#include <gmock/gmock.h>

#include "base/file.h"
#include "support/guest.h"
#include "support/programs.h"
#include "support/sample_counts.h"

namespace hotline::test::whole_system_test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Not;
using testing::StartsWith;

// What whole_system.sh left behind. Its recordings are read here, on another kernel, so the names
// can only come from the files and from the guest's build-id cache.
class Results {
 public:
  Results() {
    guest_.add_program(build_program("capture/burn.c"));
    guest_.add_program(build_program("capture/bpf_spinner.c"));
    guest_.add_module("zram");
    guest_.add_module("lz4hc");
    const Outcome script = guest_.boot(*read_file(source_path("tests/guest/whole_system.sh")));
    EXPECT_EQ(script.status, 0) << script;
  }

  void check_targets() const {
    EXPECT_THAT(rows("all", "comm,sym"), AllOf(Contains(Key("first|[.] heavy [first]")),
                                               Contains(Key("second|[.] heavy [second]"))));
    EXPECT_THAT(rows("user", "comm"), ElementsAre(Key("second")));
    for (const char* step : {"wall_all", "wall_user"}) {
      const std::string table =
          output_of({hotline_program(), "report", "-i", guest_.result(step + std::string(".data")),
                     "--parked", "-s", "comm,state,wait", "-g", "none"});
      EXPECT_THAT(table,
                  AllOf(ContainsRegex("second +running"), ContainsRegex("sleep +blocked +sleep")));
      EXPECT_EQ(table.find(" first ") != table.npos, step == std::string("wall_all")) << table;
    }
    EXPECT_THAT(rows("cgroup", "comm,sym"),
                AllOf(Contains(Key("second|[.] heavy")), Not(Contains(Key(StartsWith("first|"))))));
    EXPECT_THAT(said("bare_cgroup"), HasSubstr("no perf_event controller"));
    EXPECT_THAT(said("missing_cgroup"), HasSubstr("cannot open the cgroup /sys/fs/cgroup/absent"));
    EXPECT_THAT(rows("cpu", "cpu"), ElementsAre(Key("001")));
    EXPECT_THAT(rows("cpu", "comm,sym"), Contains(Key(StartsWith("mover|[.] heavy"))));
  }

  void check_paranoid_levels() const {
    EXPECT_THAT(said("level3"), HasSubstr("is 3, which forbids sampling; run as root, or"));
    EXPECT_THAT(guest_.step("doctor3").out, ContainsRegex("Sampling +no .* is 3"));

    EXPECT_THAT(said("level2"), HasSubstr("kernel time is not seen"));
    EXPECT_THAT(rows("level2", "sym"), AllOf(Contains(Key("[.] heavy")), Not(has_kernel_rows())));
    EXPECT_THAT(said("level2_all"), HasSubstr("is 2, which forbids sampling whole CPUs"));
    EXPECT_THAT(guest_.read("fallback.out"),
                AllOf(HasSubstr("only your own processes"), HasSubstr("heavy")));

    EXPECT_THAT(rows("level1", "sym"), has_kernel_rows());
    EXPECT_THAT(said("level1_all"), HasSubstr("is 1, which forbids sampling whole CPUs"));
    EXPECT_THAT(rows("level0", "comm"), AllOf(Contains(Key("first")), Contains(Key("second"))));
    EXPECT_THAT(said("level0"), HasSubstr("processes are hidden"));
    EXPECT_THAT(guest_.step("doctor_root").out,
                ContainsRegex("Tracepoints +yes.*Kernel names +yes.*Kernel code +yes"));
  }

  void check_kernel_names() const {
    const std::string in_module = "[lz4hc_compress]|[k] LZ4HC_compress_generic";
    SampleCounts ours = rows("kernel", "dso,sym");
    EXPECT_GT(ours[in_module], 20);
    EXPECT_THAT(ours, Contains(Key("[kernel.kallsyms]|[k] read_zero")));
    SampleCounts perfs = count_samples({"perf", "--buildid-dir", guest_.result("cache"), "report",
                                        "-i", guest_.result("kernel.data")},
                                       "dso,sym");
    EXPECT_EQ(perfs[in_module], ours[in_module]);

    EXPECT_THAT(
        guest_.step("kernel_top").out,
        AllOf(ContainsRegex("lz4hc_compress[^\n]*LZ4HC_compress_generic"), HasSubstr("read_zero")));
    EXPECT_THAT(rows("bpf", "sym"), Contains(Key(ContainsRegex("bpf_prog_[0-9a-f]{16}_spinner"))));
  }

  void check_tracepoints() const {
    for (const std::string& tool : {hotline_program(), std::string("perf")}) {
      EXPECT_THAT(
          output_of({tool, "script", "-f", "-i", guest_.result("tracepoint.data")}),
          ContainsRegex("sched_process_fork: comm=sh .*sched_process_exec: filename=/bin/true"));
    }
    EXPECT_EQ(guest_.step("tracepoint_list").out,
              "Tracepoints:\n  sched:sched_swap_numa\n  sched:sched_switch\n");
  }

  void check_faults() const {
    EXPECT_THAT(rows("offline", "sym"), Contains(Key("[.] heavy")));
    EXPECT_THAT(said("full"), HasSubstr("No space left on device"));
    EXPECT_THAT(rows("full", "sym"), Contains(Key("[.] heavy")));
    EXPECT_THAT(said("full_cache"),
                AllOf(HasSubstr("wrote"), HasSubstr("No space left on device")));
    EXPECT_THAT(said("slow_kernel"), HasSubstr("sampling at under 300 Hz"));
  }

 private:
  static testing::Matcher<SampleCounts> has_kernel_rows() {
    return Contains(Key(StartsWith("[k]")));
  }

  std::string said(const std::string& step) const { return guest_.step(step).err; }

  SampleCounts rows(const std::string& step, const std::string& keys) const {
    if (!std::filesystem::exists(guest_.result(step + ".data"))) {
      ADD_FAILURE() << step << " left no recording: " << said(step);
      return {};
    }
    return count_samples({hotline_program(), "report", "--buildid-dir", guest_.result("cache"),
                          "-i", guest_.result(step + ".data")},
                         keys);
  }

  Guest guest_;
};

TEST(SlowWholeSystem, TargetsPermissionsKernelNamesAndFaults) {
  NEEDS(guest());
  NEEDS(program("perf"));
  NEEDS(no_sanitizer());
  const Results results;
  results.check_targets();
  results.check_paranoid_levels();
  results.check_kernel_names();
  results.check_tracepoints();
  results.check_faults();
}

TEST(SlowGuest, BootsArm64WithAPmu) {
  NEEDS(guest(Architecture::arm64));
  const std::string compiler = "aarch64-linux-gnu-gcc";
  NEEDS(program(compiler));
  Guest guest({Architecture::arm64, build_program("capture/burn.c", {compiler})});
  const Outcome outcome = guest.boot("uname -m; ls /sys/bus/event_source/devices; burn 1 7");
  EXPECT_EQ(outcome.status, 7);
  EXPECT_THAT(outcome.out, ContainsRegex("aarch64.*armv8.*burning"));
}

}  // namespace
}  // namespace hotline::test::whole_system_test

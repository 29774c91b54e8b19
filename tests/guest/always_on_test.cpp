#include <filesystem>

#include <gmock/gmock.h>

#include "base/file.h"
#include "base/string_tools.h"
#include "support/guest.h"
#include "support/programs.h"
#include "support/sample_counts.h"

namespace hotline::test::always_on_test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Key;
using testing::Not;

// What always_on.sh left behind.
class AlwaysOnResults {
 public:
  AlwaysOnResults() {
    const TempDir folder;
    output_of(
        {"sh", "-ec", "truncate -s 96M $0; /sbin/mkfs.btrfs --mixed $0", folder / "btrfs.img"});
    guest_.add_file(folder / "btrfs.img", "/btrfs.img");
    for (const char* module : {"loop", "btrfs"}) guest_.add_module(module);
    guest_.add_file(source_path("cmake/hotline.service"), "/hotline.service");
    guest_.add_program(build_program("capture/burn.c"));
    guest_.add_program(build_program("capture/touch_pages.c"));
    const Outcome script = guest_.boot(*read_file(source_path("tests/guest/always_on.sh")));
    EXPECT_EQ(script.status, 0) << script;
  }

  void check_counting_and_filters() const {
    EXPECT_THAT(said("stat_all"),
                ContainsRegex("^CPU0,[0-9]{4}\\.[0-9]+,msec,cpu-clock,.*\nCPU1,[0-9]{4}\\."));
    EXPECT_THAT(said("stat_cgroup"), ContainsRegex("^3[0-9]{3},,faults,"));
    EXPECT_THAT(said("stat_filter"), ContainsRegex("^3,,syscalls[^\n]*\n6,,syscalls"));
    EXPECT_THAT(
        output_of({hotline_program(), "script", "-F", "trace", "-i", guest_.result("filter.data")}),
        ContainsRegex("^[^\n]*0x0*2\n[^\n]*0x0*4\n$"));
    EXPECT_THAT(said("bad_filter"),
                HasSubstr("compare the fields that events/sched/sched_switch/format"));
  }

  // The archive is read here, on another kernel and with no cache.
  void check_unit_and_archive() const {
    const Arguments report{hotline_program(), "report", "-i", guest_.result("unit.hotline")};
    const SampleCounts rows = count_samples(report, "comm,sym");
    EXPECT_THAT(rows, Contains(Key("burn|[.] heavy")))
        << guest_.read("unit.err") << said("archive");
    EXPECT_THAT(rows, AllOf(Contains(Key(ContainsRegex("\\[k\\] [a-z_]"))),
                            Not(Contains(Key(HasSubstr("[k] 0x"))))));
  }

  void check_full_disk() const {
    EXPECT_EQ(guest_.step("full").status, 1);
    EXPECT_THAT(said("full"), HasSubstr("No space left on device"));
    size_t pieces = 0;
    for (const auto& entry : std::filesystem::directory_iterator(guest_.result(""))) {
      if (!entry.path().filename().string().starts_with("perf.data.2")) continue;
      ++pieces;
      EXPECT_GT(total_of(count_samples({hotline_program(), "report", "-i", entry.path()}, "comm")),
                100);
    }
    EXPECT_GE(pieces, 2);
    EXPECT_EQ(guest_.step("full_flight").status, 0);
    EXPECT_THAT(said("full_flight"), ContainsRegex("No space left on device.*wrote"));
    EXPECT_GT(total_of(count_samples(
                  {hotline_program(), "report", "-i", guest_.result("flight.data")}, "comm")),
              40);
  }

  void check_shared_blocks() const {
    ASSERT_EQ(guest_.step("mount").status, 0) << said("mount");
    const auto kilobytes_used = [&](const std::string& name) {
      const std::string table = guest_.read(name);
      return parse_number<long>(split(split(table, '\n').at(1), ' ').at(2)).value();
    };
    EXPECT_GT(kilobytes_used("before.df"), 20'000);
    EXPECT_LT(kilobytes_used("after.df") - kilobytes_used("before.df"), 5'000);
    EXPECT_THAT(guest_.step("cloned_report").out, HasSubstr("heavy"));
  }

 private:
  std::string said(const std::string& step) const { return guest_.step(step).err; }

  Guest guest_;
};

TEST(SlowAlwaysOn, CountsFiltersTheUnitFullDisksAndSharedBlocks) {
  NEEDS(guest());
  NEEDS(file("/sbin/mkfs.btrfs"));
  NEEDS(no_sanitizer());
  const AlwaysOnResults results;
  results.check_counting_and_filters();
  results.check_unit_and_archive();
  results.check_full_disk();
  results.check_shared_blocks();
}

}  // namespace
}  // namespace hotline::test::always_on_test

// What only a machine of our own can be put through: see guest.sh.

#include "support/guest.h"

#include <gmock/gmock.h>

#include "base/file.h"
#include "base/string_tools.h"
#include "faults/targets.h"

namespace hotline::test::faults::guest_faults {

using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Key;
using testing::Not;

TEST(SlowGuestFaults, CpusComeAndGoAndBpfNamesAreWhole) {
  NEEDS(guest());
  NEEDS(program("perf"));
  NEEDS(no_sanitizer());
  Guest guest;
  guest.add_program(burn());
  guest.add_program(build_program("capture/bpf_spinner.c"));
  const Outcome script = guest.boot(*read_file(source_path("tests/faults/guest.sh")));
  ASSERT_EQ(script.status, 0) << script;
  const auto said = [&](const std::string& step) { return guest.step(step).err; };
  const auto rows = [&](const std::string& step, const std::string& keys = "cpu,sym") {
    return count_samples(hotline_with({"report", "--buildid-dir", guest.result("cache"), "-i",
                                       guest.result(step + ".data")}),
                         keys);
  };
  const std::string on_returned_cpu = "001|[.] heavy";

  EXPECT_THAT(said("gone"), AllOf(HasSubstr("CPU 1 went offline"), Not(HasSubstr("came online"))));
  EXPECT_GT(rows("gone")["000|[.] heavy"], 10);
  for (const char* step : {"new", "back", "chosen", "cgroup"}) {
    EXPECT_THAT(said(step), HasSubstr("CPU 1 came online; up to 250 ms")) << step;
    EXPECT_GT(rows(step)[on_returned_cpu], 20) << step << ": " << said(step);
  }
  EXPECT_EQ(count_samples({"perf", "--buildid-dir", guest.result("cache"), "report", "-i",
                           guest.result("back.data")},
                          "cpu,sym")[on_returned_cpu],
            rows("back")[on_returned_cpu]);
  EXPECT_THAT(rows("unchosen", "cpu"), Not(Contains(Key("001"))));
  EXPECT_THAT(said("counters"), HasSubstr("CPU 1 came online, and cannot be sampled"));
  for (const char* step : {"command_back", "command_new"}) {
    EXPECT_GT(rows(step)[on_returned_cpu], 20) << step << ": " << said(step);
    EXPECT_THAT(said(step), Not(HasSubstr("came online"))) << step;
  }
  EXPECT_THAT(guest.step("top").out, ContainsRegex("001 +\\[\\.\\] heavy"));
  EXPECT_THAT(said("top"), HasSubstr("CPU 1 came online"));

  EXPECT_THAT(said("namespace"), HasSubstr("outside this PID namespace"));
  EXPECT_THAT(said("new"), Not(HasSubstr("PID namespace")));

  const std::string listed = guest.read("kallsyms");
  ASSERT_THAT(listed, HasSubstr("_a_spinner_with_a_long_name"));
  std::string_view line = std::string_view(listed).substr(listed.find("bpf_prog_"));
  EXPECT_THAT(rows("bpf", "sym"), Contains(Key("[k] " + std::string(take_word(line)))));
}

}  // namespace hotline::test::faults::guest_faults

// Annotation in `top` and `report`, and of code that is in no ordinary file.

#include <gmock/gmock.h>

#include "annotate/fixtures.h"
#include "support/guest.h"
#include "support/programs.h"
#include "support/terminal.h"
#include "text/annotation/dump_file_name.h"

namespace hotline::test::annotate::system_test {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::MatchesRegex;

TEST(AnnotateLive, OpensFilledAndKeepsCounting) {
  NEEDS(sampling());
  const TempDir folder;
  const Terminal terminal({hotline_program(), "top", "-d", "0.1", "-s", "dso,sym", "--symbols",
                           "ledger::settle", "--", build_program("ledger.cpp"), "20"},
                          {.run = {.folder = folder.path()}});
  ASSERT_TRUE(terminal.shows("%.*ledger::settle"));
  terminal.press({"a"});
  ASSERT_TRUE(terminal.shows("return larger .* line: *[0-9.]+%"));
  const std::string statistics = terminal.line_with(" instructions · ");
  EXPECT_TRUE(eventually([&] { return terminal.line_with(" instructions · ") != statistics; }));

  terminal.press({"P"});
  ASSERT_TRUE(terminal.shows("Wrote ledger::settle.annotation"));
  EXPECT_THAT(folder.read("ledger::settle.annotation"),
              ContainsRegex("^ledger::settle\\(\\) /.*ledger\nEvent: [^\n]+\n\nPercent"));
  terminal.press({"r"});
  ASSERT_TRUE(terminal.shows("only the last 10000 samples"));
  terminal.press({"Enter"});
  ASSERT_TRUE(terminal.shows("ledger +[0-9]+ .*ledger::settle\\+0x"));
}

TEST(AnnotateLive, OpensFromTheReportWithItsOptions) {
  const TempDir folder;
  const Terminal terminal(
      {hotline_program(), "report", "-i", walk_recording(folder), "-M", "intel"});
  ASSERT_TRUE(terminal.shows("%.*walk$"));
  terminal.press({"a"});
  ASSERT_TRUE(terminal.shows("60.00.*add +qword ptr"));
  terminal.press({"q"});
  ASSERT_TRUE(terminal.shows("%.*step$"));
}

TEST(AnnotateKernel, RootIsNotToldToRunAsRoot) {
  NEEDS(root());
  NEEDS(kernel_sampling());
  const TempDir folder;
  output_of({hotline_program(), "record", "-o", folder / "k.data", "--", "dd", "if=/dev/zero",
             "of=/dev/null", "bs=1M", "count=5000"});
  const Outcome outcome =
      run_hotline({"annotate", "-i", folder / "k.data", "--stdio2", "-d", "[kernel.kallsyms]"});
  EXPECT_THAT(outcome.out + outcome.err,
              AllOf(testing::AnyOf(HasSubstr("Percent"), HasSubstr("vmlinux with -k")),
                    testing::Not(HasSubstr("run as root"))));
}

TEST(DumpFileName, IsSafeAndDistinctForAnySymbol) {
  EXPECT_EQ(text::dump_file_name("ns::sum<int>"), "ns::sum<int>.annotation");
  EXPECT_THAT(text::dump_file_name("../a/\x1b"),
              MatchesRegex("_\\.\\._a__-[0-9a-f]{8}\\.annotation"));
  EXPECT_NE(text::dump_file_name("a/b"), text::dump_file_name("a\nb"));
  const std::string long_name(5000, 'x');
  EXPECT_LT(text::dump_file_name(long_name).size(), 200);
  EXPECT_NE(text::dump_file_name(long_name), text::dump_file_name(long_name + "y"));
}

TEST(SlowAnnotateKernel, ReadsTheKernelAndModulesFromKcore) {
  NEEDS(guest());
  Guest guest;
  guest.add_library("libLLVM.so.19.1");
  guest.add_module("zram");
  guest.add_module("lz4hc");
  guest.boot(R"(
    echo lz4hc > /sys/block/zram0/comp_algorithm
    echo 64M > /sys/block/zram0/disksize
    step record hotline record -F 1000 -o k.data -- dd if=/dev/zero of=/dev/zram0 bs=1M count=64 conv=fsync
    step kernel hotline annotate -i k.data --stdio2 -d '[kernel.kallsyms]' --percent-limit 2
    step module hotline annotate -i k.data --stdio2 -d '[zram]'
    step callee hotline annotate -i k.data --stdio2 zram_submit_bio)");
  ASSERT_EQ(guest.step("record").status, 0) << guest.step("record");
  const auto has_shares = ContainsRegex("\n *[0-9]+\\.[0-9]{2} ");
  EXPECT_THAT(guest.step("kernel").out, AllOf(has_shares, HasSubstr("← retq")))
      << guest.step("kernel");
  EXPECT_THAT(guest.step("module").out, AllOf(has_shares, HasSubstr("zram_")))
      << guest.step("module")
      << run_hotline({"report", "-f", "-i", guest.result("k.data"), "-s", "dso"});
  EXPECT_THAT(guest.step("callee").out, ContainsRegex("→ (callq|jmp) +bio_endio"))
      << guest.step("callee");
}

}  // namespace hotline::test::annotate::system_test

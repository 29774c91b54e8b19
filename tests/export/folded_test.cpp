#include <gmock/gmock.h>

#include "export/fixtures.h"
#include "support/known_profile.h"

namespace hotline::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(FoldedExport, HasALineForEachStackOfNames) {
  const std::string folded = exported("folded", KnownProfile({.stacks = true}).input());
  const size_t restock = folded.find("shop;main;warehouse::Shelf<");
  ASSERT_NE(restock, folded.npos) << folded;
  const size_t end = folded.find('\n', restock) + 1;
  EXPECT_THAT(folded.substr(restock, end - restock), testing::EndsWith(">::restock 3\n"));
  EXPECT_EQ(folded.substr(0, restock) + folded.substr(end),
            "other;[unknown] 2\n"
            "other;main;light;bump 8\n"
            "other;poll_idle 5\n"
            "shop;main;do_work 6\n"
            "shop;main;light;bump 12\n"
            "shop;main;serve;heavy 40\n"
            "worker one;serve;copy_part 9\n"
            "worker one;serve;recurse;recurse;recurse;heavy 15\n");
}

TEST(FoldedExport, LeavesOutInlinedFunctionsOnRequest) {
  const KnownProfile profile;
  EXPECT_THAT(exported("folded", profile.input() + Arguments{"--no-inline"}),
              HasSubstr("shop;light 12\n"));
}

TEST(FoldedExport, HoldsOneEventAndSaysWhich) {
  const KnownProfile profile({.page_faults = true});
  const Outcome first = run_hotline(Arguments{"export", "--format", "folded"} + profile.input());
  EXPECT_THAT(first.out, HasSubstr("shop;light;bump 12\n"));
  EXPECT_THAT(first.err, HasSubstr("one event, here cpu-clock; choose another with -e"));
  EXPECT_EQ(exported("folded", profile.input() + Arguments{"-e", "page-faults"}),
            "shop;light;bump 3\nworker one;copy_part 1\n");
}

TEST(FoldedExport, NamesCannotPassForSeparatorsOrCounts) {
  EXPECT_EQ(exported("folded", HostileRecording().input()),
            R"(</script>\x3b\x0a\xff\x207;</script><img src onerror>\x3b"{}\x0a<!--\xff\x207 7)"
            "\n");
}

TEST(FoldedExport, CodeWithoutNamesIsCalledByItsObject) {
  const TempDir folder;
  RecordingBuilder recording;
  recording.add_thread(100, 100, "");
  recording.map(100, 0x1000, 0x1000, "/gone/libfoo.so");
  for (const u64 ip : {0x1010, 0x1020}) recording.add({.ip = ip});
  const Outcome outcome =
      run_hotline({"export", "--format", "folded", "-i", recording.write(folder / "perf.data")});
  EXPECT_EQ(outcome.out, "[unnamed];[libfoo.so] 2\n");
  EXPECT_THAT(outcome.err, HasSubstr("100.00% of the samples, in libfoo.so"));
}

TEST(FoldedExport, AddsUpSeveralRecordings) {
  const KnownProfile here;
  const KnownProfile there;  // It has the same library at another path.
  const std::string folded = exported("folded", here.input() + Arguments{"-i", there.path()});
  EXPECT_THAT(folded, HasSubstr("worker one;copy_part 18\n"));
  EXPECT_THAT(folded, Not(HasSubstr("copy_part 9\n")));
}

}  // namespace
}  // namespace hotline::test

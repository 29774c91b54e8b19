#include <gmock/gmock.h>

#include "analysis/diff/line_alignment.h"
#include "binary/linkage_name.h"

namespace hotline::analysis::matching_test {

using binary::part_suffix;
using binary::without_clone_suffix;
using Moves = std::map<u32, u32>;

TEST(CloneSuffixes, AreDropped) {
  for (const char* clone : {"parse", "parse.cold", "parse.cold.1", "parse.constprop.0.isra.0",
                            "parse.part.0.cold", "parse.lto_priv.3", "parse.llvm.81234"}) {
    EXPECT_EQ(without_clone_suffix(clone), "parse");
  }
  for (const char* name : {"mime.part.Read", ".cold", "main.func1"}) {
    EXPECT_EQ(without_clone_suffix(name), name);
  }
}

TEST(CloneSuffixes, SayWhichPartOfAFunctionTheCodeIs) {
  EXPECT_EQ(part_suffix("main._omp_fn.12"), "._omp_fn.12");
  EXPECT_EQ(part_suffix("_Z5parsel.isra.0.cold"), ".cold");
  EXPECT_EQ(part_suffix("_Z5parsel.constprop.0"), "");
  EXPECT_EQ(without_clone_suffix("_ZN4core..fmt17h0123456789abcdefE.llvm.7"),
            "_ZN4core..fmt17h0123456789abcdefE");
}

TEST(LineAlignment, FollowsAFunctionThatMovedWhole) {
  EXPECT_EQ(align_lines({{10, 4}, {11, 9}, {13, 7}}, {{11, 4}, {12, 9}, {14, 7}}),
            (Moves{{10, 11}, {11, 12}, {13, 14}}));
  EXPECT_EQ(align_lines({{5, 30}}, {{905, 12}}), (Moves{{5, 905}}));
}

TEST(LineAlignment, KeepsALineThatWasEditedInPlace) {
  EXPECT_EQ(align_lines({{10, 4}, {11, 90}, {12, 7}}, {{10, 4}, {11, 7}, {12, 7}}),
            (Moves{{10, 10}, {11, 11}, {12, 12}}));
}

TEST(LineAlignment, StepsOverLinesThatWereAddedOrRemoved) {
  const LineSizes shorter{{10, 4}, {11, 9}, {12, 7}, {13, 21}};
  const LineSizes longer{{10, 4}, {11, 9}, {12, 50}, {13, 33}, {14, 7}, {15, 21}};
  EXPECT_EQ(align_lines(shorter, longer), (Moves{{10, 10}, {11, 11}, {12, 14}, {13, 15}}));
  EXPECT_EQ(align_lines(longer, shorter), (Moves{{10, 10}, {11, 11}, {14, 12}, {15, 13}}));
}

TEST(LineAlignment, CopesWithAVeryLongFunction) {
  LineSizes before;
  LineSizes after;
  for (u32 line = 1; line <= 1000; ++line) {
    before[line] = after[line + (line > 400 ? 20 : 0)] = 1 + line * line % 37;
  }
  const Moves moves = align_lines(before, after);
  EXPECT_EQ(moves.size(), 1000);
  EXPECT_EQ(moves.at(400), 400);
  EXPECT_EQ(moves.at(401), 421);
}

}  // namespace hotline::analysis::matching_test

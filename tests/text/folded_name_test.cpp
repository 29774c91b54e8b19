#include "text/folded_name.h"

#include <gtest/gtest.h>

#include "base/printable.h"

namespace hotline::text::folded_name_test {

TEST(FoldedName, GivesUpTheDeepestArgumentsFirstAndTheOwnNameLast) {
  const std::string name = "std::vector<std::pair<int, std::basic_string<char> > >::push_back";
  EXPECT_EQ(folded_name(name, 100), name);
  EXPECT_EQ(folded_name(name, 63),
            "std::vector<std::pair<int, std::basic_string<…> > >::push_back");
  EXPECT_EQ(folded_name(name, 40), "std::vector<std::pair<…> >::push_back");
  EXPECT_EQ(folded_name(name, 30), "std::vector<…>::push_back");
  EXPECT_EQ(folded_name(name, 24), "…::vector<…>::push_back");
  EXPECT_EQ(folded_name(name, 14), "…::push_back");
  EXPECT_EQ(folded_name("example.org/team/store.(*Shelf).Restock", 20), "…/store.(…).Restock");
  EXPECT_EQ(folded_name("Shelf<LongArgument>::take (inlined)", 30), "Shelf<…>::take (inlined)");
}

TEST(FoldedName, OperatorsAndArrowsAreNoBrackets) {
  EXPECT_EQ(folded_name("Stream<char, Traits>::operator<< <LongArgument>", 30),
            "Stream<…>::operator<< <…>");
  EXPECT_EQ(folded_name("<fn(u8) -> u32 as core::ops::Fn>::call", 20), "<…>::call");
}

TEST(FoldedName, AlwaysFitsAndIsPrintable) {
  for (const std::string& name : {std::string("a<b<c<\x1b[2J>>>::日本語::f"), std::string(300, '<'),
                                  std::string(300, ':'), std::string(">>)x")}) {
    for (size_t width = 0; width < 40; ++width) {
      const std::string folded = folded_name(name, width);
      EXPECT_LE(display_width(folded), width) << name;
      EXPECT_EQ(printable(folded), folded);
    }
  }
}

}  // namespace hotline::text::folded_name_test

#include "annotate/annotation_screen.h"

#include <regex>

#include <gmock/gmock.h>

#include "base/string_tools.h"

namespace hotline::test::annotate {

AnnotationScreen::AnnotationScreen(const TempDir& folder, const Arguments& arguments, int columns,
                                   int rows)
    : Terminal(Arguments{hotline_program(), "annotate", "--as-sampled"} + arguments,
               {columns,
                rows,
                {.folder = folder.path(), .environment = {"XDG_CONFIG_HOME=" + folder.path()}}}) {
  // Keys that are typed before the program has the terminal would be echoed.
  EXPECT_TRUE(shows(" instructions? · "));
}

testing::AssertionResult AnnotationScreen::selects(const std::string& pattern) const {
  const std::regex reversed("\x1b\\[([0-9]+;)*7(;[0-9]+)*m(\x1b\\[[0-9;]*m)*[^\x1b]{8}");
  const std::regex any_style("\x1b\\[[0-9;]*m");
  const testing::Matcher<const std::string&> matcher = testing::ContainsRegex(pattern);
  const auto is_selected = [&] {
    const std::string styled = styled_screen();
    for (const std::string_view view : split(styled, '\n')) {
      const std::string line(view);
      if (std::regex_search(line, reversed) &&
          matcher.Matches(std::regex_replace(line, any_style, "")))
        return true;
    }
    return false;
  };
  if (eventually(is_selected)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the cursor is not on " << pattern << " in:\n"
                                     << styled_screen();
}

}  // namespace hotline::test::annotate

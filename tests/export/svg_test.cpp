#include <gmock/gmock.h>

#include "support/programs.h"
#include "support/recording_builder.h"

namespace hotline::test::svg_test {

// An XML parser's account of the picture: its tags, and then each box's tip, place and width.
std::string boxes_in(const std::string& path) {
  return output_of({"/usr/bin/python3", "-c", R"(
import sys, xml.etree.ElementTree as tree
svg = tree.parse(sys.argv[1]).getroot()
print(*sorted({element.tag.split('}')[1] for element in svg.iter()}))
for box in svg.findall('{*}g'):
    rect = box.find('{*}rect')
    print(box.find('{*}title').text, *(round(float(rect.get(side))) for side in ('x', 'y', 'width'))))",
                    path});
}

TEST(Svg, BoxesAreAsWideAsTheirSharesAndStandOnTheirCallers) {
  const TempDir folder;
  RecordingBuilder recording;
  recording.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN);
  recording.add_thread(100, 100, "<a>&\xef\xbf\xbf\x01");
  const MappedBinary burn =
      recording.map_binary(100, build_program("capture/burn.c", {.flags = {"-O2"}}));
  recording.add(
      {.ip = burn.address_of("heavy"), .callers = {burn.address_of("work") + 4}, .period = 3000});
  recording.add({.ip = burn.address_of("light"),
                 .callers = {burn.address_of("work") + 4},
                 .period = 500,
                 .count = 2});
  output_of({hotline_program(), "export", "-i", recording.write(folder / "perf.data"), "-o",
             folder / "flame.svg"});
  EXPECT_EQ(boxes_in(folder / "flame.svg"),
            "g rect svg text title\n"
            "heavy (75.00%) 10 32 884\n"
            "light (25.00%) 895 32 294\n"
            "work (100.00%) 10 49 1180\n"
            "<a>&\\xef\\xbf\\xbf\\x01 (100.00%) 10 66 1180\n");
}

TEST(Svg, AThinTowerDoesNotMakeThePictureTall) {
  const TempDir folder;
  RecordingBuilder recording;
  recording.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN);
  recording.add_thread(100, 100, "burn");
  const MappedBinary burn =
      recording.map_binary(100, build_program("capture/burn.c", {.flags = {"-O2"}}));
  const auto below = [&](size_t frames) {
    return std::vector(frames, burn.address_of("work") + 4);
  };
  recording.add({.ip = burn.address_of("heavy"), .callers = below(50), .count = 99});
  recording.add({.ip = burn.address_of("light"), .callers = below(100)});
  output_of({hotline_program(), "export", "-i", recording.write(folder / "perf.data"), "-o",
             folder / "flame.svg"});
  EXPECT_THAT(boxes_in(folder / "flame.svg"), testing::HasSubstr("\nheavy (99.00%) 10 32 "));
}

}  // namespace hotline::test::svg_test

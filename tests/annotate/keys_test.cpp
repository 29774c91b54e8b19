// Every key of the assembly view, in a real terminal.

#include <filesystem>

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "annotate/annotation_screen.h"
#include "annotate/fixtures.h"
#include "base/file.h"

namespace hotline::test::annotate::keys_test {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

TEST(AnnotateKeys, MoveByHeatAndBySearch) {
  const TempDir folder;
  const AnnotationScreen screen(folder, {"-i", walk_recording(folder), "walk"});
  ASSERT_TRUE(
      screen.shows("40 samples, 50 with callees · 14 instructions · 4 jumps, max 2 per target"));
  ASSERT_TRUE(screen.selects("60.00▴│ +addq"));
  EXPECT_TRUE(screen.shows("imulq.*◂ likely cause"));
  EXPECT_TRUE(screen.shows("callq +step +with callees: 50.00% of total"));
  const auto coloured = [](const std::string& colour, const std::string& text) {
    return ContainsRegex("\x1b\\[" + colour + "m(\x1b\\[49m)?[^\x1b]*" + text);
  };
  EXPECT_THAT(screen.styled_screen(),
              AllOf(coloured("31", "36.00"), coloured("31", "imulq"), coloured("32", "decq")));

  for (const char* next : {"imulq", "decq", "callq", "addq"})
    ASSERT_TRUE(screen.after("Tab").selects(next));
  ASSERT_TRUE(screen.after("BTab").selects("callq"));
  ASSERT_TRUE(screen.after("Home").selects("xorl"));
  ASSERT_TRUE(screen.after("Down").selects("testq"));
  ASSERT_TRUE(screen.after("End").selects("retq"));
  ASSERT_TRUE(screen.after("Up").selects("jb"));
  ASSERT_TRUE(screen.after("PPage").selects("xorl"));
  ASSERT_TRUE(screen.after("NPage").selects("retq"));
  ASSERT_TRUE(screen.after("H").selects("addq"));

  screen.type("/JNE\n");
  ASSERT_TRUE(screen.selects("jne +1f"));
  ASSERT_TRUE(screen.after("n").selects("jne +7"));
  screen.type("?test\n");
  ASSERT_TRUE(screen.selects("testb"));
  ASSERT_TRUE(screen.after("n").selects("testq"));
  ASSERT_TRUE(screen.after("n").selects("testb"));
  screen.type("/nothing\n");
  ASSERT_TRUE(screen.shows("Not found: nothing"));

  ASSERT_TRUE(screen.after("h").shows("Hottest line"));
  ASSERT_TRUE(screen.after("q").selects("testb"));
  ASSERT_TRUE(screen.after("q").shows("\\[exit 0\\]"));
}

TEST(AnnotateKeys, FollowControlFlowAndRetraceIt) {
  const TempDir folder;
  const AnnotationScreen screen(folder, {"-i", walk_recording(folder), "walk"});
  screen.type("/jne\n");
  ASSERT_TRUE(screen.selects("┌↓ jne +1f"));
  ASSERT_TRUE(screen.shows("1f:└─→decq"));
  ASSERT_TRUE(screen.after("j").shows("1f:   decq"));
  ASSERT_TRUE(screen.after("Enter").selects("decq"));

  screen.press({"Down", "Right"});
  ASSERT_TRUE(screen.shows("^ walk.cold "));
  screen.press({"Down", "Enter"});
  ASSERT_TRUE(screen.selects(" 7:   movq"));
  ASSERT_TRUE(screen.after("Left").selects("jmp +walk\\+0x7"));
  ASSERT_TRUE(screen.after("Escape").selects("js +walk.cold"));
  ASSERT_TRUE(screen.after("q").selects("jne +1f"));

  screen.press({"Down", "Enter"});
  ASSERT_TRUE(screen.selects("100.00 │ +shlq"));
  screen.press({"Down", "Enter"});
  ASSERT_TRUE(screen.shows("known only when it runs"));
  screen.press({"Down", "Down", "Enter"});
  ASSERT_TRUE(screen.selects("callq +step"));
}

TEST(AnnotateKeys, ChangeWhatIsShown) {
  const TempDir folder;
  const AnnotationScreen screen(folder, {"-i", walk_recording(folder), "walk"});
  ASSERT_TRUE(screen.shows("│    → callq"));
  ASSERT_TRUE(screen.after("O").shows("│1a: → callq"));
  ASSERT_TRUE(screen.after("O").shows("│ a:   imulq"));
  ASSERT_TRUE(screen.after("O").shows("│      imulq"));
  ASSERT_TRUE(screen.after("f").shows("│[0-9a-f]{4}:   decq"));
  ASSERT_TRUE(screen.shows("jb +[0-9a-f]{4}$"));
  ASSERT_TRUE(screen.after("f").after("J").shows("│2  7:   movq"));
  ASSERT_TRUE(screen.shows("│1 1f:   decq"));
  EXPECT_THAT(screen.styled_screen(), ContainsRegex("\x1b\\[33m[^│]*2 "));
  ASSERT_TRUE(screen.after("o").shows("74 25 +je +0x[0-9a-f]+ <walk\\+0x2c>"));

  ASSERT_TRUE(screen.after("o").after("b").selects("75.00"));
  ASSERT_TRUE(screen.after("p").shows("12.00.*imulq"));
  ASSERT_TRUE(screen.shows("\\[Percent: global hits\\]"));
  ASSERT_TRUE(screen.after("t").selects(" 30000"));
  ASSERT_TRUE(screen.after("t").selects(" 30▴"));
  ASSERT_TRUE(screen.after("t").shows("^Percent"));
  ASSERT_TRUE(screen.after("c").shows("no branch records with cycles"));
  ASSERT_TRUE(screen.after("v").shows("no source lines in control_flow"));
}

TEST(AnnotateKeys, StepThroughFunctionsAndEventsAndDump) {
  const TempDir folder;
  const AnnotationScreen screen(folder, {"-i", several_events_recording(folder)});
  ASSERT_TRUE(screen.shows("60.00   0.00.*addq"));
  ASSERT_TRUE(screen.after("P").shows("Wrote walk.annotation"));
  EXPECT_THAT(folder.read("walk.annotation"),
              AllOf(StartsWith("walk() " + control_flow_program() +
                               "\nEvent: anon group { cycles, instructions }\n\nPercent"),
                    ContainsRegex("60.00   0.00 +addq")));

  ASSERT_TRUE(screen.after(">").selects("shlq"));
  ASSERT_TRUE(screen.after(">").shows("No cooler function"));
  ASSERT_TRUE(screen.after("<").selects("xorl"));
  ASSERT_TRUE(screen.after("e").shows("^100.00 │ +testq"));
  ASSERT_TRUE(screen.shows("page-faults: 1 sample"));
}

TEST(AnnotateKeys, ShowLeastAndMostCycles) {
  const TempDir folder;
  const AnnotationScreen screen(folder, {"-i", branch_recording(folder), "walk"});
  ASSERT_TRUE(screen.shows("IPC Cycle │ +\\(Average IPC: 0.62, IPC Coverage: 85.7%\\)"));
  ASSERT_TRUE(screen.after("c").shows("0.73 +7\\(3/15\\) │ +↓ jne"));
}

void add_script(const TempDir& folder, const std::string& name, const std::string& text) {
  std::filesystem::create_directory(folder / "hotline");
  std::filesystem::permissions(folder.write("hotline/" + name, text),
                               std::filesystem::perms::owner_all);
}

TEST(AnnotateKeys, RunScriptsOnTheFunctionsSamples) {
  const TempDir folder;
  add_script(folder, "count; touch x", "#!/bin/sh\necho counted $(grep -c cpu-clock)\nexit 3\n");
  add_script(folder, "endless", "#!/bin/sh\necho $$ > pid\nexec sleep 100\n");
  folder.write("hotline/notes", "not a program");
  const AnnotationScreen screen(folder, {"-i", walk_recording(folder), "step"});
  ASSERT_TRUE(screen.after("r").shows("all of perf.data"));
  EXPECT_THAT(screen.screen(), testing::Not(HasSubstr("notes")));
  ASSERT_TRUE(screen.after("Enter").shows("walker +100 .* 5000 +cpu-clock"));

  screen.press({"q", "r", "Down", "Enter"});
  ASSERT_TRUE(screen.shows("counted 10$"));
  ASSERT_TRUE(screen.shows("\\[exit status 3\\]"));
  EXPECT_FALSE(std::filesystem::exists(folder / "x"));

  screen.press({"q", "r", "End", "Enter"});
  ASSERT_TRUE(
      eventually([&] { return read_file(folder / "pid") && folder.read("pid").ends_with('\n'); }));
  ASSERT_TRUE(screen.after("q").shows("\\[exit 0\\]"));
  const std::string status = "/proc/" + std::to_string(std::stoi(folder.read("pid"))) + "/status";
  EXPECT_TRUE(eventually([&] {
    const Lookup<std::string> text = read_file(status);
    return !text || text->find("zombie") != std::string::npos;
  }));
}

TEST(AnnotateKeys, APipeKeepsRecentSamplesAndSaysSo) {
  const TempDir folder;
  add_script(folder, "count", "#!/bin/sh\necho counted $(grep -c cpu-clock)\n");
  RecordingBuilder recording;
  recording.add({.ip = add_walk_samples(recording).address_of("main"), .count = 9997});
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  const Terminal terminal(
      {"sh", "-c", "cat pipe | \"$0\" annotate step", hotline_program()},
      {.run = {.folder = folder.path(), .environment = {"XDG_CONFIG_HOME=" + folder.path()}}});
  recording.write(folder / "pipe");
  ASSERT_TRUE(terminal.shows("shlq"));
  terminal.press({"r"});
  ASSERT_TRUE(terminal.shows("only the last 10000 samples"));
  terminal.press({"Down", "Enter"});
  ASSERT_TRUE(terminal.shows("counted 3$"));
}

}  // namespace hotline::test::annotate::keys_test

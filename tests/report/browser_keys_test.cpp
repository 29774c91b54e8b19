// The browser's keys, in a real terminal.

#include <random>

#include <gmock/gmock.h>

#include "support/known_profile.h"
#include "support/requirements.h"
#include "support/terminal.h"

namespace hotline::test::browser_keys {

Arguments browse(const KnownProfile& known) {
  return Arguments{hotline_program(), "report", "-s", "comm,dso,sym"} + known.input();
}

// Presses the keys, and waits for their effect.
testing::AssertionResult brings(const Terminal& terminal, const Arguments& keys,
                                const std::string& pattern) {
  terminal.press(keys);
  return terminal.shows(pattern);
}

testing::AssertionResult removes(const Terminal& terminal, const Arguments& keys,
                                 const std::string& pattern) {
  if (auto before = terminal.shows(pattern); !before) return before;
  terminal.press(keys);
  return terminal.stops_showing(pattern);
}

TEST(BrowserKeys, ZoomAndFilter) {
  NEEDS(program("tmux"));
  const KnownProfile known;
  const Terminal terminal(browse(known), {.columns = 80, .rows = 24});
  ASSERT_TRUE(terminal.shows("40\\.00%.* shop +known_profile +\\[\\.\\] heavy"));
  EXPECT_TRUE(terminal.shows("100 samples of cpu-clock"));
  for (const char* key : {"a", "Enter", "Right"}) {
    EXPECT_TRUE(brings(terminal, {key}, "54\\.55"));
    EXPECT_TRUE(brings(terminal, {"Left"}, "100 samples of cpu-clock"));
  }
  EXPECT_TRUE(brings(terminal, {"Down", "t"}, "Filter: command worker one  24.0%"));
  EXPECT_TRUE(brings(terminal, {"End", "d"}, "command worker one, object libpart.so  9.0%"));
  EXPECT_TRUE(brings(terminal, {"F"}, "100\\.00%.*copy_part"));
  EXPECT_TRUE(brings(terminal, {"F", "t"}, "Filter: object libpart.so  9.0%"));
  EXPECT_TRUE(removes(terminal, {"Left"}, "Filter"));
  EXPECT_TRUE(removes(terminal, {"k"}, "heavy"));
  EXPECT_TRUE(removes(terminal, {"Escape"}, "kernel only"));
  EXPECT_TRUE(removes(terminal, {"K"}, "do_work"));
  EXPECT_TRUE(brings(terminal, {"K", "U"}, "54\\.55%.*do_work"));
  EXPECT_TRUE(brings(terminal, {"U", "/", "l", "i", "Enter"}, "Filter: /li  20.0%"));
  EXPECT_TRUE(removes(terminal, {"L", "1", "0", "Enter"}, "other .*light"));
  EXPECT_TRUE(brings(terminal, {"L", "x", "Enter"}, "'x' is no percentage"));
  EXPECT_TRUE(brings(terminal, {"q"}, "\\[exit 0\\]"));
}

TEST(BrowserKeys, GroupingEventsAndPages) {
  NEEDS(program("tmux"));
  const KnownProfile known({.page_faults = true});
  const Terminal terminal(browse(known));
  ASSERT_TRUE(terminal.shows("Event: cpu-clock  page-faults"));
  EXPECT_TRUE(brings(terminal, {"Tab"}, "75\\.00%.* light"));
  EXPECT_TRUE(brings(terminal, {"BTab", "s", "f"}, "55\\.00%.* heavy"));
  EXPECT_TRUE(
      brings(terminal, {"End", "Up", "w"}, "Function  warehouse::Shelf<std::map<std::__cxx11"));
  EXPECT_TRUE(brings(terminal, {"q", "s", "l"}, "20\\.00%.* known_profile.cpp:10 +\\[\\.\\] bump"));
  EXPECT_TRUE(brings(terminal, {"s", "u"}, "39\\.00%.* 001"));
  terminal.press({"s", "o"});
  terminal.type("tgid,dso\n");
  EXPECT_TRUE(brings(terminal, {"H"}, "- +85\\.00%.* 100:shop"));
  EXPECT_TRUE(brings(terminal, {"Enter"}, "\\+ +85\\.00%.* 100:shop"));
  EXPECT_TRUE(brings(terminal, {"i"}, "event.*page-faults"));
  EXPECT_TRUE(brings(terminal, {"q", "?"}, "Tab  Next event"));
  EXPECT_TRUE(brings(terminal, {"Escape"}, "q quit"));
  EXPECT_TRUE(brings(terminal, {"n"}, "No names for .*unknown"));
  EXPECT_TRUE(brings(terminal, {"q", "m", "k"}, "kernel only"));
  EXPECT_TRUE(brings(terminal, {"h", "Q"}, "\\[exit 0\\]"));
}

TEST(BrowserKeys, TreesPagingAndTheDump) {
  NEEDS(program("tmux"));
  const KnownProfile known({.stacks = true});
  const TempDir folder;
  const Terminal terminal(browse(known), {.rows = 14, .run = {.folder = folder.path()}});
  ASSERT_TRUE(terminal.shows("Children +Self"));
  EXPECT_TRUE(brings(terminal, {"+"}, "\\+ +12\\.00%  light"));
  EXPECT_TRUE(brings(terminal, {"+", "e"}, "- +12\\.00%  light"));
  EXPECT_TRUE(removes(terminal, {"e"}, "^ +- "));
  EXPECT_TRUE(brings(terminal, {"E"}, "- +12\\.00%  light"));
  EXPECT_TRUE(removes(terminal, {"NPage", "Space"}, "61\\.00% +0\\.00%"));
  EXPECT_TRUE(brings(terminal, {"PPage", "PPage"}, "61\\.00% +0\\.00%"));
  EXPECT_TRUE(brings(terminal, {"P"}, "Wrote hotline.hist.0"));
  EXPECT_TRUE(removes(terminal, {"C"}, "^ +- "));
  EXPECT_TRUE(brings(terminal, {"P"}, "Wrote hotline.hist.1"));
  EXPECT_THAT(folder.read("hotline.hist.0"), testing::ContainsRegex("serve\n +recurse\n"));
  EXPECT_THAT(folder.read("hotline.hist.1"),
              testing::ContainsRegex(
                  "100 samples.*shop +known_profile +\\[.\\] warehouse::Shelf<std::map<"));
  EXPECT_THAT(folder.read("hotline.hist.1"), testing::Not(testing::HasSubstr("…")));
}

TEST(BrowserKeys, RandomKeysAndResizesNeverCrashIt) {
  NEEDS(program("tmux"));
  const KnownProfile known({.stacks = true, .page_faults = true});
  const Terminal terminal(browse(known));
  ASSERT_TRUE(terminal.shows("heavy"));
  Arguments keys{"Enter",  "Escape", "Escape", "Tab",   "BTab",  "Up",   "Down",
                 "Down",   "Left",   "Right",  "NPage", "PPage", "Home", "End",
                 "BSpace", "F1",     "F5",     "C-l",   "é",     "日"};
  for (const char letter : std::string("abcdefghijklmnoprstuvwzCEFHJKLOPU+/?!<>5")) {
    keys.emplace_back(1, letter);
  }
  std::mt19937 random(7);
  for (int round = 0; round < 25; ++round) {
    terminal.resize(static_cast<int>(1 + random() % 150), static_cast<int>(1 + random() % 40));
    Arguments burst(25);
    for (std::string& key : burst) key = keys[random() % keys.size()];
    terminal.press(burst);
  }
  terminal.resize(100, 30);
  EXPECT_TRUE(brings(terminal, {"Enter", "Escape", "C-l", "Q"}, "\\[exit 0\\]"));
}

}  // namespace hotline::test::browser_keys

// The terminal is left as it was found, and the interface copes with whatever terminal it gets.

#include <csignal>
#include <cstdlib>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "base/file.h"
#include "support/known_profile.h"
#include "support/recording_builder.h"
#include "support/requirements.h"
#include "support/terminal.h"

namespace hotline::test::terminal_care {

using testing::HasSubstr;
using testing::Not;

class TerminalCare : public testing::Test {
 protected:
  void SetUp() override { NEEDS(program("tmux")); }

  Arguments browse() const {
    return Arguments{hotline_program(), "report", "-s", "comm,dso,sym"} + known.input();
  }

  // The same for a shell, after it has noted the process's id.
  std::string browse_line() const {
    return fmt::format("sh -c 'echo $$ >{}; exec {}'", folder / "pid", fmt::join(browse(), " "));
  }
  int pid() const { return std::stoi(folder.read("pid")); }
  std::string process_file(const std::string& name) const {
    const Lookup<std::string> text = read_file(fmt::format("/proc/{}/{}", pid(), name));
    return text ? *text : "";
  }

  static std::string screen_modes(const Terminal& terminal) {
    return terminal.query("#{alternate_on}#{keypad_cursor_flag}#{cursor_flag}").substr(0, 3);
  }

  KnownProfile known;
  TempDir folder;
};

TEST_F(TerminalCare, IsRestoredAfterQuittingAndAfterEachSignal) {
  for (const int signal : {0, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGABRT, SIGUSR1}) {
    SCOPED_TRACE(signal);
    const Terminal terminal(
        {"sh", "-c",
         "ulimit -c 0; before=$(stty -g); " + browse_line() +
             "; status=$?; [ $(stty -g) = $before ] && echo same modes after $status."});
    ASSERT_TRUE(terminal.shows("heavy"));
    EXPECT_EQ(screen_modes(terminal), "110");
    if (signal == 0) terminal.press({"q"});
    if (signal != 0) kill(pid(), signal);
    EXPECT_TRUE(terminal.shows(fmt::format("same modes after {}\\.", signal ? 128 + signal : 0)));
    EXPECT_EQ(screen_modes(terminal), "001");
  }
}

TEST_F(TerminalCare, IsGivenBackOnCtrlZAndTakenAgain) {
  const Terminal terminal({"bash", "--norc", "-i"});
  terminal.type(browse_line() + "\n");
  ASSERT_TRUE(terminal.shows("heavy"));
  terminal.press({"C-z"});
  ASSERT_TRUE(terminal.shows("Stopped"));
  EXPECT_EQ(screen_modes(terminal), "001");
  terminal.resize(60, 12);
  terminal.type("fg\n");
  ASSERT_TRUE(terminal.shows("h help"));
  EXPECT_EQ(screen_modes(terminal), "110");
  terminal.press({"Down", "t"});
  EXPECT_TRUE(terminal.shows("Filter: command worker one"));
}

TEST_F(TerminalCare, AHangUpEndsItEvenIfTheSignalIsIgnored) {
  Descriptor emulator(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK));
  ASSERT_EQ(unlockpt(emulator.get()), 0);
  const std::string line =
      fmt::format("trap '' HUP; exec {} <>{} >&0", browse_line(), ptsname(emulator.get()));
  Subprocess browser({"setsid", "--wait", "sh", "-c", line}, {.environment = {"TERM=xterm"}});
  std::string drawn;
  ASSERT_TRUE(eventually([&] {
    for (char byte = 0; read(emulator.get(), &byte, 1) == 1;) drawn += byte;
    return drawn.find("heavy") != std::string::npos;
  }));
  emulator = {};
  EXPECT_EQ(browser.wait().status, 128 + SIGHUP);
}

TEST_F(TerminalCare, SleepsWhileNothingChanges) {
  const Terminal terminal({"sh", "-c", browse_line()});
  ASSERT_TRUE(terminal.shows("heavy"));
  EXPECT_TRUE(eventually([&] {
    const std::string before = process_file("schedstat");
    std::this_thread::sleep_for(std::chrono::milliseconds(1200));
    return !before.empty() && process_file("schedstat") == before;
  }));
}

TEST_F(TerminalCare, FollowsTheWindowsSize) {
  const Terminal terminal(browse(),
                          {.columns = 80, .rows = 24, .run = {.environment = {"COLUMNS=20"}}});
  ASSERT_TRUE(terminal.shows("Shelf<…>::restock"));
  terminal.resize(400, 40);
  EXPECT_TRUE(terminal.shows("Shelf<std::map<.*::restock"));
  terminal.resize(80, 8);
  EXPECT_TRUE(terminal.stops_showing("restock"));
  EXPECT_TRUE(terminal.shows("h help"));
}

TEST_F(TerminalCare, HasColourUnlessToldNotTo) {
  const Terminal coloured(browse());
  const Terminal plain(browse(), {.run = {.environment = {"NO_COLOR=1"}}});
  ASSERT_TRUE(coloured.shows("40.00%"));
  ASSERT_TRUE(plain.shows("40.00%"));
  EXPECT_THAT(coloured.styled_screen(), testing::ContainsRegex("\x1b\\[31m +15.00%"));
  EXPECT_THAT(plain.styled_screen(), Not(testing::ContainsRegex("\x1b\\[[34][0-8]")));
  EXPECT_THAT(plain.styled_screen(), testing::ContainsRegex("7m[^\n]*40.00%"));
}

TEST_F(TerminalCare, WritesOnlyAsciiOutsideUtf8) {
  const Terminal terminal(browse(), {.columns = 80, .run = {.environment = {"LC_ALL=C"}}});
  ASSERT_TRUE(terminal.shows("Shelf<~>::restock"));
  terminal.press({"s"});
  ASSERT_TRUE(terminal.shows("\\+- Group by -+\\+"));
  EXPECT_THAT(terminal.screen(),
              testing::Each(testing::AllOf(testing::Ge('\n'), testing::Le('~'))));
}

TEST_F(TerminalCare, ShowsControlCharactersAsTextAndReadsKeysBesideAPipe) {
  RecordingBuilder recording;
  recording.add_thread(100, 100, "\x1b]2;owned\x07");
  recording.add({.ip = 0x1010});
  const std::string path = recording.write(folder / "perf.data");
  const Terminal terminal(
      {"sh", "-c", fmt::format("{} report -s comm -i - <{}", hotline_program(), path)});
  ASSERT_TRUE(terminal.shows("\\\\x1b]2;owned\\\\x07"));
  EXPECT_THAT(terminal.query("#{pane_title}"), Not(HasSubstr("owned")));
  terminal.press({"q"});
  EXPECT_TRUE(terminal.shows("\\[exit 0\\]"));
}

TEST_F(TerminalCare, ATerminalThatCannotDrawIsToldWhatToDo) {
  for (const std::string type : {"dumb", ""}) {
    const Terminal terminal(Arguments{"env", "TERM=" + type} + browse());
    EXPECT_TRUE(terminal.shows("terminal of type '" + type + "'"));
    EXPECT_TRUE(terminal.shows("\\[exit 1\\]"));
  }
}

TEST_F(TerminalCare, ATypeWithNoEntryLooksAsAKnownOneDoes) {
  const Terminal known(browse());
  const Terminal unknown(Arguments{"env", "TERM=xterm-of-next-year"} + browse());
  for (const Terminal* terminal : {&known, &unknown}) {
    ASSERT_TRUE(terminal->shows("Overhead"));
    terminal->press({"Down", "F1"});
    ASSERT_TRUE(terminal->shows("Keys: hot spots"));
    terminal->press({"Escape"});
    ASSERT_TRUE(terminal->stops_showing("Keys: hot spots"));
  }
  EXPECT_TRUE(eventually([&] { return unknown.screen() == known.screen(); })) << unknown.screen();
  EXPECT_THAT(unknown.styled_screen(), testing::ContainsRegex("\\[3[1-8][;m]"));
  EXPECT_EQ(unknown.query("#{alternate_on}"), "1");
  unknown.press({"q"});
  EXPECT_TRUE(unknown.shows("\\[exit 0\\]"));
  EXPECT_EQ(unknown.query("#{alternate_on}"), "0");
}

}  // namespace hotline::test::terminal_care

// Terminals that hang up, stall, go to the background, or are not what their names say.

#include "support/terminal.h"

#include <csignal>
#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "faults/emulator.h"
#include "faults/targets.h"
#include "support/known_profile.h"
#include "support/requirements.h"
#include "support/screen.h"

namespace hotline::test::faults::terminal {

using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Key;
using testing::Not;

// The header lists features only once the recorder has written them, at the very end.
bool is_finished(const std::string& recording) {
  constexpr size_t feature_bits_offset = 72;
  return load<u64>(&bytes_of(recording)[feature_bits_offset]) != 0;
}

class HangUp : public testing::TestWithParam<Arguments> {};

TEST_P(HangUp, FinishesTheRecordingAndEndsTheCommand) {
  NEEDS(sampling());
  const TempDir folder;
  const std::string file = folder / "perf.data";
  const Arguments command{"sh", "-c", "echo $$ >pid; exec $0 60000 >/dev/null", burn()};
  Emulator emulator(hotline_with(GetParam() + Arguments{"-o", file, "--"} + command),
                    {folder.path()});
  ASSERT_TRUE(eventually(
      [&] { return std::filesystem::exists(file) && std::filesystem::file_size(file) > 50'000; }));
  emulator.hang_up();
  // The shell and sudo each pass it on again.
  eventually([&] {
    emulator.process().signal(SIGHUP);
    return !emulator.is_running();
  });
  EXPECT_THAT(emulator.process().wait().status, testing::AnyOf(0, 1, 128 + SIGHUP));

  EXPECT_TRUE(is_finished(folder.read("perf.data")));
  EXPECT_THAT(rows_in(file, "sym"), Contains(Key("[.] heavy")));
  EXPECT_FALSE(std::filesystem::exists(fmt::format("/proc/{}/exe", trim(folder.read("pid")))));
}

INSTANTIATE_TEST_SUITE_P(Commands, HangUp,
                         testing::Values(Arguments{"record"}, Arguments{"top"},
                                         Arguments{"top", "--stdio"}, Arguments{"c2c", "top"},
                                         Arguments{"c2c", "top", "--stdio"}));

TEST(ClosedPipe, LeavesTopsRecordingFinished) {
  NEEDS(sampling());
  const TempDir folder;
  output_of({"sh", "-c", "$0 top -d 0.1 -o perf.data -- sh -c \"$1 20000 >&2\" | grep -q heavy",
             hotline_program(), burn()},
            {folder.path()});
  EXPECT_TRUE(is_finished(folder.read("perf.data")));
}

TEST(StalledScreen, HoldsUpOnlyTheNewestSnapshot) {
  Screen screen;
  std::vector<std::weak_ptr<const int>> published;
  for (int number = 0; number < 3; ++number) {
    const auto snapshot = std::make_shared<const int>(number);
    published.push_back(snapshot);
    screen.application.publish(snapshot);
    screen.application.publish(std::make_shared<const char>('x'));
  }
  EXPECT_TRUE(published[0].expired() && published[1].expired());
  screen.application.catch_up();
  EXPECT_EQ(*screen.application.latest<int>(), 2);
  EXPECT_EQ(*screen.application.latest<char>(), 'x');
}

class OddTerminal : public testing::Test {
 protected:
  Arguments browse() const {
    return hotline_with(Arguments{"report", "-s", "comm,dso,sym"} + known.input());
  }

  KnownProfile known{{.stacks = true}};
};

TEST_F(OddTerminal, AJobRunsOnInTheBackgroundAndEndsThereWhenKilled) {
  NEEDS(program("tmux"));
  const Terminal terminal({"bash", "--norc", "-i"});
  const auto suspend = [&] {
    ASSERT_TRUE(terminal.shows("h help"));
    terminal.press({"C-z"});
    ASSERT_TRUE(terminal.stops_showing("h help"));
    ASSERT_TRUE(terminal.shows("Stopped"));
  };
  terminal.type(fmt::format("{}\n", fmt::join(browse(), " ")));
  suspend();
  terminal.type("clear; bg; sleep 0.5; jobs; echo listed $?\n");
  ASSERT_TRUE(terminal.shows("listed 0"));
  EXPECT_THAT(terminal.screen(), HasSubstr("Running"));
  terminal.type("clear; fg\n");
  ASSERT_TRUE(terminal.shows("h help"));
  terminal.press({"t"});
  EXPECT_TRUE(terminal.shows("Filter|Zoom"));
  suspend();
  terminal.type(
      "p=$(jobs -p); kill %1; while [ -e /proc/$p/exe ]; do sleep .1; done; echo gone $?\n");
  EXPECT_TRUE(terminal.shows("gone 0"));
}

TEST_F(OddTerminal, KeysThatTerminfoLacksAreUnderstoodOrIgnored) {
  NEEDS(program("tmux"));
  const Terminal terminal(Arguments{"env", "TERM=linux"} + browse());
  ASSERT_TRUE(terminal.shows("heavy"));
  // Byte by byte, xterm's F2 and Shift-F2 would quit.
  terminal.type("\x1bOQ\x1b[1;2Q");
  terminal.type("\x1bOFw");
  ASSERT_TRUE(terminal.shows("0x0*1234"));
  EXPECT_EQ(terminal.line_with("\\[exit"), "");
  EXPECT_TRUE(terminal.stops_showing("heavy"));
}

TEST_F(OddTerminal, ThePaletteIsNotTakenForDirectColours) {
  NEEDS(file("/usr/share/terminfo/x/xterm-direct"));
  Emulator emulator(browse(), {.environment = {"TERM=xterm-direct"}});
  ASSERT_TRUE(emulator.writes("heavy"));
  emulator.send("g");
  ASSERT_TRUE(emulator.writes("invert"));
  EXPECT_THAT(emulator.output(), ContainsRegex("\x1b\\[4[1-7]m"));
  EXPECT_THAT(emulator.output(), Not(HasSubstr("48:2::0:0:")));
}

TEST_F(OddTerminal, TheRescueAfterACrashHasNoPaddingMarks) {
  Emulator emulator(browse(), {.environment = {"TERM=vt100"}});
  ASSERT_TRUE(emulator.writes("heavy"));
  emulator.process().signal(SIGUSR1);
  EXPECT_EQ(emulator.process().wait().status, 128 + SIGUSR1);
  ASSERT_TRUE(emulator.writes("\x1b[?1l"));
  EXPECT_THAT(emulator.output(), Not(HasSubstr("$<")));
}

TEST_F(OddTerminal, AnAbsurdSizeIsSurvived) {
  Emulator emulator(browse());
  ASSERT_TRUE(emulator.writes("heavy"));
  for (const auto& [columns, rows] : {std::pair(65535, 3), {3, 65535}, {0, 0}, {80, 24}}) {
    emulator.resize(columns, rows);
    emulator.send(" ");
  }
  emulator.send("q");
  EXPECT_EQ(emulator.process().wait().status, 0);
}

}  // namespace hotline::test::faults::terminal

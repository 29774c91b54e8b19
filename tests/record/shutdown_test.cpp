// A launched command gets one signal and all the time that it wants, until the user asks again.

#include <csignal>
#include <filesystem>
#include <thread>

#include <gmock/gmock.h>

#include "faults/targets.h"
#include "support/requirements.h"
#include "support/terminal.h"

namespace hotline::test::shutdown_test {
namespace {

using faults::hotline_with;
using testing::HasSubstr;

class Shutdown : public testing::Test {
 protected:
  void SetUp() override { NEEDS(sampling()); }

  Arguments server() const { return {build_program("capture/slow_exit.c"), folder.path()}; }
  Arguments recorder() const { return hotline_with({"record", "-N", "--"}) + server(); }
  bool is_ready() const {
    return eventually([&] { return std::filesystem::exists(folder / "ready"); });
  }
  static bool is_waiting(const Subprocess& process) {
    return eventually(
        [&] { return process.err().find("waiting for slow_exit") != std::string::npos; });
  }

  // Lets the server finish, and returns the signals that it got.
  std::string finish(Subprocess& process, int status) const {
    folder.write("go", "");
    const Outcome outcome = process.wait();
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_THAT(outcome.out, HasSubstr("saved"));
    return folder.read("signals");
  }

  TempDir folder;
};

TEST_F(Shutdown, OutlastsASlowExitAndAddsNoSignalToTheGroups) {
  Subprocess recording(recorder());
  ASSERT_TRUE(is_ready());
  // As `timeout` does.
  recording.signal(SIGINT);
  kill(-recording.pid(), SIGINT);
  ASSERT_TRUE(is_waiting(recording));
  std::this_thread::sleep_for(std::chrono::milliseconds(2500));
  EXPECT_EQ(finish(recording, 5), "int \n");
}

TEST_F(Shutdown, TellsACommandThatTheSignalDidNotReachEvenBehindAWrapper) {
  Subprocess recording(hotline_with({"record", "-N", "sh", "-c", "$0 $1; true"}) + server());
  ASSERT_TRUE(is_ready());
  recording.signal(SIGINT);
  ASSERT_TRUE(is_waiting(recording));
  EXPECT_EQ(finish(recording, 0), "term\n");
}

TEST_F(Shutdown, ASecondRequestKillsAndTheFileIsWhole) {
  Subprocess recording(recorder(), {.folder = folder.path()});
  ASSERT_TRUE(is_ready());
  recording.signal(SIGTERM);
  ASSERT_TRUE(is_waiting(recording));
  recording.signal(SIGTERM);
  const Outcome outcome = recording.wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("killing the command"));
  EXPECT_THAT(outcome.err, HasSubstr("wrote"));
}

struct Quitting {
  Arguments view;
  std::string first_screen;
  std::string key;
  std::string signals;
};

class ShutdownOnATerminal : public Shutdown, public testing::WithParamInterface<Quitting> {
 protected:
  void SetUp() override {
    NEEDS(sampling());
    NEEDS(program("tmux"));
    terminal.emplace(hotline_with(GetParam().view + Arguments{"--"}) + server());
    ASSERT_TRUE(is_ready());
    if (!GetParam().first_screen.empty()) {
      ASSERT_TRUE(terminal->shows(GetParam().first_screen));
    }
    terminal->press({GetParam().key});
    ASSERT_TRUE(terminal->shows("waiting for slow_exit .*Ctrl-C"));
  }

  std::optional<Terminal> terminal;
};

TEST_P(ShutdownOnATerminal, Waits) {
  folder.write("go", "");
  ASSERT_TRUE(terminal->shows("\\[exit [0-9]+\\]"));
  EXPECT_THAT(terminal->screen(), HasSubstr("saved"));
  EXPECT_EQ(folder.read("signals"), GetParam().signals);
}

TEST_P(ShutdownOnATerminal, KillsAtTheNextCtrlC) {
  terminal->press({"C-c"});
  ASSERT_TRUE(terminal->shows("\\[exit 0\\]"));
  EXPECT_THAT(terminal->screen(), HasSubstr("killing the command"));
}

INSTANTIATE_TEST_SUITE_P(
    Views, ShutdownOnATerminal,
    testing::Values(Quitting{{"record", "-N"}, "", "C-c", "int \n"},
                    Quitting{{"c2c"}, "", "C-c", "int \n"},
                    Quitting{{"top"}, "samples/s", "Q", "term\n"},
                    Quitting{{"top", "--stdio", "-d", "0.1"}, "samples/s", "C-c", "term\n"},
                    Quitting{{"c2c", "top"}, "live", "Q", "term\n"},
                    Quitting{{"c2c", "top", "--stdio", "-d", "0.1"}, "samples", "q", "term\n"}));

}  // namespace
}  // namespace hotline::test::shutdown_test

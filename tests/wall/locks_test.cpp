#include <fstream>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "base/string_tools.h"
#include "support/programs.h"
#include "support/requirements.h"
#include "support/terminal.h"

namespace hotline::test::locks_test {

using Json = nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string locking_program(const std::string& level = "-O2", const std::string& compiler = "") {
  return build_program("wall/known_locks.cpp", {compiler, {level, "-g", "-std=c++17", "-pthread"}});
}

std::string line_marked(const std::string& mark) {
  std::ifstream source(source_path("tests/programs/wall/known_locks.cpp"));
  int number = 1;
  for (std::string line; getline(source, line) && !line.ends_with("mark: " + mark);) ++number;
  return "known_locks.cpp:" + std::to_string(number);
}

class SoloLocks : public testing::Test {
 protected:
  void SetUp() override { NEEDS(unprivileged_sampling()); }

  Json locks_of(const Arguments& command) {
    outcome_ =
        run_hotline(Arguments{"locks", "--format", "json", "--"} + command, {.unprivileged = true});
    return Json::parse(outcome_.out);
  }

  static void expect_first(const Json& document, const std::string& name, const std::string& waiter,
                           const std::string& holder) {
    SCOPED_TRACE(document.dump(1));
    const Json& lock = document.at("locks").at(0);
    EXPECT_EQ(lock["name"], name);
    EXPECT_EQ(lock.at("waiters").at(0)["function"], waiter);
    EXPECT_EQ(lock.at("holders").at(0)["function"], holder);
    EXPECT_GT(lock["holders"][0]["percent"], 90);
    EXPECT_TRUE(document["deadlocks"].empty());
  }

  Outcome outcome_;
};

TEST_F(SoloLocks, AMemberOnTheHeapHasItsNameTimeWaiterAndHolder) {
  for (const auto& [level, compiler] :
       {std::pair("-O2", "g++"), {"-O0", "g++"}, {"-O2", "clang++-19"}}) {
    SCOPED_TRACE(std::string(compiler) + level);
    const Json document = locks_of({locking_program(level, compiler), "heap"});
    expect_first(document, "Ledger::guard", "post", "rebalance");
    const Json& lock = document.at("locks").at(0);
    EXPECT_EQ(lock["waiters"][0]["srcline"], line_marked("post"));
    EXPECT_EQ(lock["holders"][0]["srcline"], line_marked("rebalance"));
    const double own = std::stod(outcome_.err.substr(outcome_.err.find("waited ") + 7)) / 1e9;
    EXPECT_NEAR(lock["wait_seconds"], own, 0.06);
  }
}

TEST_F(SoloLocks, TheHolderIsTheFunctionThatTookThisLockAndNotAnother) {
  const Json document = locks_of({locking_program(), "nested"});
  expect_first(document, "Ledger::guard", "post", "close_books");
  const Json& doing = document.at("locks").at(0).at("holders").at(0).at("doing").at(0);
  EXPECT_EQ(doing["function"], "usleep");
  EXPECT_EQ(doing["state"], "blocked");
}

TEST_F(SoloLocks, AWrappedMutexIsNamedByWhatHasTheWrapper) {
  expect_first(locks_of({locking_program(), "wrapped"}), "Store::table_lock", "put", "flush");
}

TEST_F(SoloLocks, AWriteLockRevealsItsHolder) {
  expect_first(locks_of({locking_program(), "rwlock"}), "Ledger::index", "look_up", "reindex");
}

TEST_F(SoloLocks, ShardsAddUp) {
  const Json document = locks_of({locking_program(), "sharded"});
  expect_first(document, "Shard::latch", "touch", "touch");
  EXPECT_GT(document.at("locks").at(0)["instances"], 32);
}

TEST_F(SoloLocks, WorkOutsideABriefLockIsNotBlamed) {
  const Json report = locks_of({locking_program(), "brief"});
  for (const Json& lock : report["locks"]) {
    for (const Json& holder : lock["holders"]) {
      const double seconds = holder["percent"].get<double>() * lock["seen_percent"].get<double>() *
                             lock["wait_seconds"].get<double>() / 1e4;
      EXPECT_TRUE(holder["function"] == "touch" || seconds < 0.02) << lock;
    }
  }
  EXPECT_EQ(outcome_.status, 0);
}

TEST_F(SoloLocks, ALockThatRevealsNoHolderSaysSo) {
  const Json rust = locks_of({build_program("wall/rust_lock.rs", {.flags = {"-O", "-g"}})});
  const Json& lock = rust.at("locks").at(0);
  EXPECT_EQ(lock["kind"], "mutex") << lock;
  EXPECT_EQ(lock["waiters"][0]["function"], "rust_lock::deposit");
  EXPECT_EQ(lock["reveals_holder"], false);
  EXPECT_TRUE(lock["holders"].empty());
  EXPECT_THAT(run_hotline({"locks", locking_program(), "condition"}).out,
              ContainsRegex("Mailbox::has_mail .*\n.* await_mail .*\n(.*\n)? *Nobody holds it"));
}

TEST_F(SoloLocks, ADeadlockIsReportedAsItsCycle) {
  const Json deadlocks = locks_of({locking_program(), "deadlock"})["deadlocks"];
  EXPECT_THAT(outcome_.err, HasSubstr("found a deadlock"));
  ASSERT_EQ(deadlocks.size(), 1);
  std::map<std::string, Json> links;
  for (const Json& link : deadlocks[0]["cycle"]) links[link["function"]] = link;
  ASSERT_EQ(links.size(), 2);
  EXPECT_EQ(links["left_first"]["waits_for"], "mutex right_fork");
  EXPECT_EQ(links["left_first"]["srcline"], line_marked("left_first"));
  EXPECT_EQ(links["left_first"]["held_by"], links["right_first"]["tid"]);
  EXPECT_EQ(links["right_first"]["held_by"], links["left_first"]["tid"]);
  EXPECT_THAT(run_hotline({"locks", locking_program(), "join"}).out,
              ContainsRegex("Deadlock of 2 threads(.|\n)* to exit\n"));
}

TEST_F(SoloLocks, ARecordingHasItsLocksInEveryView) {
  NEEDS(program("tmux"));
  const TempDir folder;
  const RunOptions here{folder.path()};
  output_of({hotline_program(), "record", "-N", "--wall", locking_program(), "heap"}, here);
  expect_first(Json::parse(output_of({hotline_program(), "locks", "--format", "json"}, here)),
               "Ledger::guard", "post", "rebalance");
  EXPECT_THAT(output_of({hotline_program(), "report"}, here),
              ContainsRegex("# +[34][0-9].[0-9]%  blocked: mutex Ledger::guard\n"));

  const Terminal narrow({hotline_program(), "report"}, {.columns = 90, .run = here});
  EXPECT_TRUE(narrow.shows("mutex Ledger::guard .* post"));

  const Terminal terminal({hotline_program(), "report"}, {.run = here});
  ASSERT_TRUE(terminal.shows("[34][0-9]\\.[0-9]+% .*mutex Ledger::guard .* post"));
  terminal.press({"l"});
  ASSERT_TRUE(terminal.shows("Holding .* rebalance"));
  terminal.press({"Enter"});
  ASSERT_TRUE(terminal.shows("^ *(9[0-9]|100)\\.[0-9]+ .*call.*pthread_mutex_lock"));
  terminal.press({"q", "q", "g"});
  EXPECT_TRUE(terminal.shows("\\[mutex Ledger::guard\\]"));
}

TEST_F(SoloLocks, TheLiveViewNamesTheLock) {
  NEEDS(program("tmux"));
  const Terminal terminal({hotline_program(), "locks", "-d", "0.2", locking_program(), "wrapped"});
  ASSERT_TRUE(terminal.shows("1\\. Store::table_lock"));
  ASSERT_TRUE(terminal.shows("the target has exited"));
  terminal.press({"q"});
  EXPECT_TRUE(terminal.shows("\\[exit 0\\]"));
}

TEST_F(SoloLocks, ARecordingWithoutWaitsIsRefusedWithTheRemedy) {
  const TempDir folder;
  output_of({hotline_program(), "record", "-N", "true"}, {folder.path()});
  const Outcome outcome = run_hotline({"locks"}, {folder.path()});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("record with --wall"));
}

TEST_F(SoloLocks, ParkedThreadsAreOneRowThatOpens) {
  NEEDS(program("tmux"));
  const TempDir folder;
  const RunOptions here{folder.path()};
  output_of({hotline_program(), "record", "-N", "--wall", locking_program(), "pool"}, here);
  const auto report = [&](const Arguments& more) {
    return output_of(Arguments{hotline_program(), "report", "-g", "none", "--no-children"} + more,
                     here);
  };
  const std::string folded = report({"-s", "function"});
  EXPECT_THAT(folded, ContainsRegex(" [4-7][0-9]\\.[0-9]+%  \\[.\\] main\n"));
  EXPECT_THAT(folded, ContainsRegex(" -  \\[.\\] \\[100 parked threads\\]"));
  EXPECT_THAT(folded, Not(HasSubstr("await_mail")));
  EXPECT_THAT(report({"-s", "function", "--parked"}),
              ContainsRegex("9[0-9.]+%  \\[.\\] await_mail"));
  EXPECT_EQ(Json::parse(report({"-s", "tid", "--format", "json"}))["tables"][0]["rows"].size(),
            101);
  EXPECT_THAT(output_of({hotline_program(), "export", "--format", "folded"}, here),
              HasSubstr(";await_mail;"));

  // Wide, so that no name is folded, whichever rare rows there are.
  const Terminal terminal({hotline_program(), "report"}, {.columns = 220, .run = here});
  ASSERT_TRUE(terminal.shows("100 parked threads"));
  for (size_t row = 0; row < 20; ++row) {
    const std::string screen = terminal.styled_screen();
    const size_t cursor = screen.rfind("\x1b[7m");
    const bool is_there = screen.find("parked threads", cursor) < screen.find('\n', cursor);
    terminal.press({is_there ? "Enter" : "Down"});
    if (is_there) break;
    ASSERT_TRUE(eventually([&] { return terminal.styled_screen() != screen; }));
  }
  EXPECT_TRUE(terminal.shows("9[0-9.]+% .*condition Mailbox::has_mail .* await_mail"));
}

}  // namespace hotline::test::locks_test

#include "ingest/wall/time_account.h"

#include <map>
#include <random>

#include <gmock/gmock.h>

namespace hotline::ingest::time_account_test {

using enum records::ThreadState;
using Bills = std::map<std::string, u64>;

constexpr u64 millisecond = 1'000'000;

Whereabouts blocked_in(std::string_view call) {
  return {blocked, {records::WaitKind::other, call}};
}

class TimeAccountTest : public testing::Test {
 protected:
  TimeAccount open(std::optional<records::ThreadState> state) {
    return {0, state, [this](const Whereabouts& where, u64 time, u64 /*end*/) {
              const bool is_named = where.state == blocked && !where.wait.text.empty();
              bills_[std::string(is_named ? where.wait.text : name_of(where.state))] += time;
            }};
  }

  static void look(TimeAccount& account, Whereabouts seen, u64 time) {
    account.sight(std::move(seen), time, time, millisecond);
  }

  Bills bills_;
};

TEST_F(TimeAccountTest, AWaitThatWasNotSeenIsNotGivenAnothersStack) {
  TimeAccount account = open(running);
  account.switch_out(0, false);
  look(account, blocked_in("first"), millisecond);
  account.switch_in(50 * millisecond);
  account.switch_out(50 * millisecond, false);
  account.switch_in(80 * millisecond);
  account.settle(80 * millisecond, true);
  EXPECT_EQ(bills_, (Bills{{"first", 50 * millisecond}, {"blocked", 30 * millisecond}}));
}

TEST_F(TimeAccountTest, ALookDuringWhichTheThreadRanDoesNotCount) {
  TimeAccount account = open(blocked);
  account.switch_in(10 * millisecond);
  account.switch_out(10 * millisecond, false);
  account.sight(blocked_in("torn"), 9 * millisecond, 11 * millisecond, millisecond);
  account.settle(20 * millisecond, true);
  EXPECT_EQ(bills_, (Bills{{"blocked", 20 * millisecond}}));
}

TEST_F(TimeAccountTest, TheTimeAfterAWakeUpIsAWaitForACpu) {
  TimeAccount account = open(std::nullopt);
  for (u64 tick = 1; tick < 30; ++tick) {
    look(account, tick < 20 ? blocked_in("lock") : Whereabouts{runnable},
         tick * millisecond + millisecond / 2);
  }
  account.switch_in(30 * millisecond);
  account.settle(30 * millisecond, true);
  EXPECT_EQ(bills_, (Bills{{"lock", 20 * millisecond}, {"runnable", 10 * millisecond}}));
}

TEST_F(TimeAccountTest, DeparturesShareBriefWaitsByTheirNumberAndLength) {
  TimeAccount account = open(running);
  u64 now = 0;
  for (int wait = 0; wait < 30; ++wait) {
    const bool is_longer = wait >= 20;
    if (wait % 10 == 0) account.depart(blocked_in(is_longer ? "longer" : "shorter"), 10);
    account.switch_out(now, false);
    account.switch_in(now += is_longer ? 9000 : 2000);
  }
  account.settle(now, true);
  EXPECT_EQ(bills_, (Bills{{"shorter", 40'000}, {"longer", 90'000}}));
}

TEST_F(TimeAccountTest, WaitsThatAreMostlyASlowWakeUpAreNotAllBilledToTheLongestSleeper) {
  Bills by_call;
  TimeAccount account(0, running, [&](const Whereabouts& where, u64 time, u64 /*end*/) {
    by_call[std::string(where.wait.text)] += time;
  });
  constexpr u64 length = millisecond / 5;
  u64 now = 0;
  for (int wait = 0; wait < 100; ++wait) {
    const bool sleeps_longer = wait % 2 == 0;
    const Whereabouts call = blocked_in(sleeps_longer ? "longer" : "shorter");
    if (wait % 5 == 0) account.depart(call, 5);
    account.switch_out(now, false);
    if (wait % 5 == 1) look(account, wait % 20 == 6 ? call : Whereabouts{runnable}, now + 1000);
    account.switch_in(now += length);
  }
  account.settle(now, true);
  EXPECT_EQ(by_call, (Bills{{"shorter", 50 * length}, {"longer", 50 * length}}));
}

TEST_F(TimeAccountTest, AllTimeIsBilledOnceWhateverHappens) {
  std::mt19937_64 random(1);
  TimeAccount account = open(std::nullopt);
  u64 sampled = 0;
  u64 now = 0;
  for (int step = 0; step < 100'000; ++step) {
    now += random() % (u64{1} << random() % 25);
    const u64 choice = random() % 8;
    if (choice == 0) account.switch_in(now);
    if (choice == 1) account.switch_out(now, random() % 2 == 0);
    if (choice == 2) sampled += account.take_running_time(now, millisecond / 4);
    if (choice == 3) look(account, blocked_in("seen"), now);
    if (choice == 4) look(account, {runnable}, now);
    if (choice == 6) account.depart(blocked_in("left"), 1 + random() % 3);
    if (choice == 7) account.wake(now);
    if (choice == 5) account.settle(now, false);
  }
  account.settle(now, true);
  for (const auto& [name, time] : bills_) sampled += time;
  EXPECT_EQ(sampled, now);
}

}  // namespace hotline::ingest::time_account_test

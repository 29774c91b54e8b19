#include <algorithm>
#include <random>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "analysis/c2c/verdict.h"
#include "sharing/line_table.h"

namespace hotline::sharing::contention_test {

using analysis::c2c::judge;
using analysis::c2c::Use;
using analysis::c2c::Verdict;

constexpr u64 tick = 250'000;

Access write_by(u32 thread, u64 time, u64 line = 0) {
  return {.line = {LineId::Space::process, 1, line * line_bytes},
          .touch = {.thread = thread,
                    .cpu = static_cast<i32>(thread),
                    .bytes = {static_cast<u8>(8 * thread), 8},
                    .writes = true},
          .time = tick + time,
          .run_time = static_cast<u32>(time)};
}

// Threads 0 and 1 take turns of so many ticks, and `change` may alter each access.
int meetings_of(u64 turn, const std::function<void(Access&)>& change = [](Access&) {}) {
  MeetingDetector detector;
  int meetings = 0;
  for (u64 step = 0; step < 400; ++step) {
    Access access = write_by(step / turn % 2, step * tick);
    change(access);
    meetings += detector.observe(access).sampled ? 1 : 0;
  }
  return meetings;
}

TEST(Meetings, NeedTwoCpusAtOnceAndAWrite) {
  EXPECT_GT(meetings_of(1), 390);
  EXPECT_EQ(meetings_of(4), 0);
  EXPECT_EQ(meetings_of(1, [](Access& access) { access.touch.cpu = 0; }), 0);
  EXPECT_EQ(meetings_of(1, [](Access& access) { access.touch.writes = false; }), 0);
  EXPECT_EQ(meetings_of(1, [](Access& access) { access.running_since = access.time; }), 0);
}

// Both threads are sampled at each tick of a 2 kHz timer, and are on the line where `is_on` says.
int timed_meetings(const std::function<bool(u32 thread, u64 step)>& is_on) {
  constexpr u32 period = 2 * tick;
  MeetingDetector detector;
  int meetings = 0;
  for (u64 step = 0; step < 3000; ++step) {
    for (const u32 thread : {0, 1}) {
      if (!is_on(thread, step)) continue;
      Access access = write_by(thread, step * period + thread);
      access.tick = period;
      meetings += detector.observe(access).sampled ? 1 : 0;
    }
  }
  return meetings;
}

TEST(Meetings, DoNotGoOnBetweenTurnsOfThreeTicks) {
  EXPECT_LT(timed_meetings([](u32 thread, u64 step) { return step / 3 % 2 == thread; }), 4);
}

TEST(Meetings, AreFoundOnALineOfThreePercentByASlowTimer) {
  EXPECT_GT(timed_meetings([](u32 thread, u64 step) { return step % 33 == 16 * thread; }), 170);
}

TEST(Meetings, CountOnlyABusyWritersHits) {
  for (const auto& [interval, expected] : {std::pair(tick / 20, 4), std::pair(tick, 0)}) {
    std::vector<Access> accesses;
    for (u64 step = 0; step < 400; ++step) {
      accesses.push_back(write_by(0, step * tick));
      accesses.back().touch.writes = false;
      for (u64 hit = 0; step % 100 == 50 && hit < 8; ++hit) {
        accesses.push_back(write_by(1, step * tick + hit * interval + 1));
        accesses.back().touch.watched = true;
      }
    }
    std::ranges::sort(accesses, {}, &Access::time);
    MeetingDetector detector;
    EXPECT_EQ(std::ranges::count_if(
                  accesses, [&](const Access& next) { return detector.observe(next).watched; }),
              expected);
  }
}

TEST(Meetings, SurviveTheReaderLosingItsCpuButNotTheWriterWaitingForItsTurn) {
  for (const bool writer_ran_on : {true, false}) {
    MeetingDetector detector;
    for (u64 step = 0; step < 10; ++step) detector.observe(write_by(0, step * tick));
    for (u64 number = 0; number < 8; ++number) {
      Access hit = write_by(1, 12 * tick + number * 10'000);
      hit.touch.watched = true;
      hit.running_since = writer_ran_on ? 0 : 12 * tick;
      detector.observe(hit);
    }
    Access resumed = write_by(0, 20 * tick);
    resumed.run_time = 10 * tick;
    resumed.running_since = resumed.time;
    EXPECT_EQ(detector.observe(resumed).watched, writer_ran_on);
  }
}

double accesses_in(const LineTable& table) {
  double count = 0;
  for (const Line& line : table.lines([](const Line&) { return true; })) {
    for (const Row& row : line.rows) count += row.count;
  }
  return count;
}

TEST(LineTable, CountsWhatCameBeforeALineWasFollowedAndFadesIt) {
  LineTable table({.backlog = 100});
  for (u64 step = 0; step < 30; ++step) table.add(write_by(0, step, step % 3));
  table.follow({.id = write_by(0, 0, 1).line});
  table.add(write_by(1, 31, 1));
  table.flush();
  EXPECT_EQ(accesses_in(table), 11);
  table.decay(0.5);
  EXPECT_EQ(accesses_in(table), 5.5);
  table.decay(0);
  EXPECT_FALSE(table.follows(write_by(0, 0, 1).line));
}

TEST(LineTable, StaysBoundedAndKeepsTheContendedLine) {
  LineTable table({.backlog = 16, .rows = 64});
  constexpr u64 steps = 5000;
  for (u64 step = 0; step < steps; ++step) {
    for (const Access& access :
         {write_by(step % 2, step * tick), write_by(0, step * tick, step + 1)}) {
      if (!table.follows(access.line)) table.follow({.id = access.line});
      table.add(access);
    }
  }
  table.flush();
  const std::vector<Line> lines = table.lines([](const Line&) { return true; });
  EXPECT_LT(lines.size(), 80);
  EXPECT_EQ(lines.front().rows[0].count + lines.front().rows[1].count, steps);
  EXPECT_EQ(accesses_in(table) + table.forgotten(), 2 * steps);
}

// Samples of a made-up program, whose threads each write words of their own, or common ones, or
// both.
std::vector<Use> sampled_uses(std::mt19937& random, bool own, bool common) {
  const auto between = [&random](int least, int most) {
    return std::uniform_int_distribution(least, most)(random);
  };
  std::array<u8, 8> words{0, 8, 16, 24, 32, 40, 48, 56};
  std::ranges::shuffle(words, random);
  const int threads = between(2, 6);
  std::vector<Use> uses;
  for (int tid = 0; tid < threads; ++tid) {
    const auto size = static_cast<u8>(1 << between(0, 3));
    if (own)
      uses.push_back(
          {tid, {words[tid], size}, tid == 0 || between(0, 2) > 0, 1.0 * between(30, 60)});
    if (common)
      uses.push_back({tid, {words[6], size}, tid < 2 || between(0, 1) > 0, 1.0 * between(30, 60)});
    // Bytes that all only read change nothing.
    if (own && !common && between(0, 1) > 0)
      uses.push_back({tid, {words[7], 8}, false, 1.0 * between(1, 60)});
  }
  return uses;
}

TEST(Verdict, IsWhatWasPlantedHoweverTheSamplesArrive) {
  EXPECT_TRUE(rc::check([](u32 seed) {
    std::mt19937 random(seed);
    for (const auto& [own, common, planted] :
         {std::tuple(true, false, Verdict::false_sharing),
          std::tuple(false, true, Verdict::true_sharing), std::tuple(true, true, Verdict::mixed)}) {
      std::vector<Use> uses = sampled_uses(random, own, common);
      const analysis::c2c::Judgement whole = judge(uses);
      RC_ASSERT(whole.verdict == planted);
      RC_ASSERT((whole.truly_shared != 0) == common);

      for (size_t index = uses.size(); index-- > 0;) {
        uses[index].samples /= 2;
        uses.push_back(uses[index]);
      }
      std::ranges::shuffle(uses, random);
      RC_ASSERT(judge(uses).false_share == whole.false_share);

      for (Use& use : uses) use.tid = 0;
      RC_ASSERT(judge(uses).verdict == Verdict::unknown);
    }
  }));
}

Verdict verdict_of(const std::vector<Use>& uses) { return judge(uses).verdict; }

TEST(Verdict, IsUnknownOnThinEvidenceOrWithoutAWrite) {
  EXPECT_EQ(verdict_of({{1, {0, 8}, true, 3}, {2, {8, 8}, true, 3}}), Verdict::unknown);
  EXPECT_EQ(verdict_of({{1, {0, 8}, true, 500}, {2, {8, 8}, true, 1}}), Verdict::unknown);
  EXPECT_EQ(verdict_of({{1, {0, 8}, false, 50}, {2, {8, 8}, false, 50}}), Verdict::unknown);
}

TEST(Verdict, GoesByTheSizesOfAccesses) {
  EXPECT_EQ(verdict_of({{1, {0, 4}, true, 50}, {2, {4, 4}, true, 50}}), Verdict::false_sharing);
  EXPECT_EQ(verdict_of({{1, {0, 8}, true, 50}, {2, {4, 4}, true, 50}}), Verdict::true_sharing);
}

TEST(Verdict, OverlooksTheThreadThatSetTheLineUp) {
  EXPECT_EQ(verdict_of({{1, {0, 8}, true, 200}, {2, {8, 8}, true, 200}, {3, {0, 16}, true, 1}}),
            Verdict::false_sharing);
}

TEST(Verdict, TakesAWatchedWriterAsEvidence) {
  const Use reader{1, {0, 8}, false, 200};
  EXPECT_EQ(verdict_of({reader, {2, {8, 8}, true, 0, 16}}), Verdict::false_sharing);
  EXPECT_EQ(verdict_of({reader, {2, {0, 8}, true, 0, 16}}), Verdict::true_sharing);
}

TEST(Verdict, TellsSwappedSlotsFromSharedOnes) {
  for (const auto& [overlaps, verdict] :
       {std::pair(1.0, Verdict::false_sharing), std::pair(45.0, Verdict::true_sharing)}) {
    std::vector<Use> uses;
    for (const i32 tid : {1, 2}) {
      for (const u8 offset : {0, 8}) uses.push_back({tid, {offset, 8}, true, 100, 0, 90, overlaps});
    }
    EXPECT_EQ(verdict_of(uses), verdict);
  }
}

}  // namespace hotline::sharing::contention_test

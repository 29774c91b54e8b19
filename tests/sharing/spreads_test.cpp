#include "sharing/spreads.h"

#include <random>

#include <gtest/gtest.h>

#include "sharing/block_edges.h"

namespace hotline::sharing::spreads_test {

constexpr u32 period = 480'000;
constexpr u64 array_start = 1 << 30;
constexpr u64 cells = 32768;

struct Step {
  u64 cell = 0;  // Of 8 bytes.
  u64 code = 1;
  bool writes = true;
};
// What a thread is doing at a tick, given a random number. Nothing if it is elsewhere.
using Behaviour = std::function<std::optional<Step>(u32 thread, u64 tick, u64 random)>;

std::vector<Visit> sample(const Behaviour& behaviour, u32 threads = 2, u64 ticks = 2000) {
  std::mt19937_64 random(ticks + threads);
  std::vector<Visit> visits;
  for (u64 tick = 1; tick <= ticks; ++tick) {
    for (u32 thread = 0; thread < threads; ++thread) {
      const std::optional<Step> step = behaviour(thread, tick, random());
      if (!step) continue;
      const u64 start = array_start + step->cell / 8 * line_bytes;
      const ByteRange bytes{static_cast<u8>(step->cell % 8 * 8), 8};
      const Access access{.line = {LineId::Space::process, 1, start},
                          .touch = {.code = {.offset = FileOffset(step->code)},
                                    .thread = thread,
                                    .cpu = static_cast<i32>(thread),
                                    .bytes = bytes,
                                    .writes = step->writes},
                          .time = tick * period + thread,
                          .weight = period,
                          .run_time = static_cast<u32>(tick * period),
                          .tick = period};
      visits.push_back({access, ProcessAddress(start), std::nullopt, bytes.mask(),
                        step->writes ? bytes.mask() : 0, period});
    }
  }
  return visits;
}

size_t spreads_of(const Behaviour& behaviour) { return find_spreads(sample(behaviour)).size(); }

Step in_turn(u32 thread, u64 random, u32 threads = 2, u64 count = cells) {
  return {random % (count / threads) * threads + thread};
}

TEST(Spreads, AnArrayDealtOutInTurnHasItsWholeCostAndItsSize) {
  for (const u32 threads : {2, 3, 8}) {
    const std::vector<Spread> spreads = find_spreads(sample(
        [&](u32 thread, u64, u64 random) { return in_turn(thread, random, threads); }, threads));
    ASSERT_EQ(spreads.size(), 1) << threads;
    EXPECT_NEAR(spreads[0].weight() / period / 2000 / threads, 1, 0.05);
    EXPECT_NEAR(spreads[0].lines, cells / 8.0, cells / 8.0 / 5);
    EXPECT_GE(spreads[0].example.rows.size(), 2);
  }
}

TEST(Spreads, BlocksWholeLinesReadersAndOneSharedTableAreNone) {
  EXPECT_EQ(spreads_of([](u32 thread, u64, u64 random) {
              return Step{thread * (cells + 3) + random % (cells + 3)};
            }),
            0);
  EXPECT_EQ(spreads_of([](u32 thread, u64, u64 random) {
              return Step{in_turn(thread, random, 2, cells / 8).cell * 8 + (random >> 40) % 8};
            }),
            0);
  EXPECT_EQ(spreads_of([](u32 thread, u64, u64 random) {
              return Step{in_turn(thread, random).cell, 1, false};
            }),
            0);
  for (u64 size = 512; size <= 1 << 23; size *= 2) {
    EXPECT_EQ(spreads_of([&](u32, u64, u64 random) { return Step{random % size, random >> 60}; }),
              0)
        << size;
  }
}

TEST(Spreads, ThreadsThatTakeTurnsAreNone) {
  EXPECT_EQ(spreads_of([](u32 thread, u64 tick, u64 random) {
              return tick / 20 % 2 == thread ? std::optional(in_turn(thread, random))
                                             : std::nullopt;
            }),
            0);
}

TEST(Spreads, ATableThatNoCacheHoldsOnlyMisses) {
  const auto visits = sample(
      [](u32 thread, u64, u64 random) { return in_turn(thread, random, 2, 1 << 23); }, 2, 16000);
  EXPECT_TRUE(find_spreads(visits).empty());
}

TEST(Spreads, SweepsOfALargeArrayMeetOnlyIfTheyKeepPace) {
  const auto sweep = [](u64 lead) {
    return [lead](u32 thread, u64 tick, u64 random) {
      return Step{(tick * 200'000 + thread * lead + random % 1000 * 2) % (1 << 26) + thread};
    };
  };
  EXPECT_EQ(spreads_of(sweep(50'000)), 1);
  EXPECT_EQ(spreads_of(sweep(1 << 25)), 0);
}

TEST(Spreads, SurviveASerialReaderAndWorkThatChangesHands) {
  EXPECT_EQ(spreads_of([](u32 thread, u64 tick, u64 random) {
              return thread == 0 && tick % 8 == 0 ? Step{random % cells, 2, false}
                                                  : in_turn(thread, random);
            }),
            1);
  EXPECT_EQ(spreads_of([](u32 thread, u64 tick, u64 random) {
              return in_turn(thread ^ (tick / 400 % 2), random, 2, 2048);
            }),
            1);
}

TEST(Spreads, AreSummedOverALongRunAndFade) {
  SpreadFinder finder;
  for (const Visit& visit :
       sample([](u32 thread, u64, u64 random) { return in_turn(thread, random); }, 2, 50'000)) {
    finder.add(visit);
  }
  ASSERT_EQ(finder.spreads().size(), 1);
  EXPECT_NEAR(finder.spreads()[0].weight() / period / 100'000, 1, 0.05);
  finder.decay(0);
  EXPECT_TRUE(finder.spreads().empty());
}

TEST(BlockEdges, AreWhereBothThreadsEndAndNotWhereTheyInterleave) {
  const auto is_edge = [](const Behaviour& behaviour) {
    const std::vector<Visit> visits = sample(behaviour);
    Line line{.id = {LineId::Space::process, 1, array_start + cells * 8}};
    for (const Visit& visit : std::span(visits).first(2))
      line.rows.push_back({.touch = visit.access.touch, .weight = 1});
    mark_block_edges({&line, 1}, visits);
    return line.is_block_edge;
  };
  EXPECT_TRUE(is_edge([](u32 thread, u64, u64 random) {
    return Step{thread * (cells + 3) + random % (cells + 3)};
  }));
  EXPECT_FALSE(
      is_edge([](u32 thread, u64, u64 random) { return in_turn(thread, random, 2, 2 * cells); }));
}

}  // namespace hotline::sharing::spreads_test

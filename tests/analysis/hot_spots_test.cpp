#include "analysis/hot_spots.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/error.h"
#include "support/known_profile.h"

namespace hotline::analysis::hot_spots_test {

using test::KnownProfile;
using testing::Contains;
using testing::ElementsAre;
using testing::StartsWith;

// "55 known_profile [.] heavy", with the children's share first if there is one.
std::vector<std::string> rows_of(const profile::SharedSnapshot& snapshot,
                                 const HotSpotQuery& query) {
  const SharedHotSpots spots = HotSpotFinder().find(snapshot, query);
  std::vector<std::string> rows;
  for (const HotSpot& row : spots->rows) {
    std::string text = query.has_children() ? fmt::format("{:.0f}/", spots->percent(row)) : "";
    text += fmt::format("{:.0f}", spots->percent(row.costs.front().self));
    for (size_t key = 0; key < row.keys; ++key) text += " " + cell_text(row, query.keys[key]);
    rows.push_back(text);
  }
  return rows;
}

TEST(HotSpots, GroupByEachKey) {
  const auto snapshot = KnownProfile().snapshot();
  EXPECT_THAT(rows_of(snapshot, {.keys = {Field::symbol}}),
              ElementsAre("55 [.] heavy", "20 [.] light", "9 [.] copy_part", "6 [k] do_work",
                          "5 [k] poll_idle", StartsWith("3 [.] warehouse::Shelf<std::map<"),
                          "2 [.] 0x0000000000001234"));
  EXPECT_THAT(rows_of(snapshot, {.keys = {Field::comm}}),
              ElementsAre("61 shop", "24 worker one", "15 other"));
  EXPECT_THAT(rows_of(snapshot, {.keys = {Field::tid}}),
              ElementsAre("61 100:shop", "24 101:worker one", "15 200:other"));
  EXPECT_THAT(rows_of(snapshot, {.keys = {Field::tgid}}),
              ElementsAre("85 100:shop", "15 200:other"));
  EXPECT_THAT(rows_of(snapshot, {.keys = {Field::cpu}}), ElementsAre("61 000", "39 001"));
  EXPECT_THAT(
      rows_of(snapshot, {.keys = {Field::dso}}),
      ElementsAre("78 known_profile", "11 [kernel.kallsyms]", "9 libpart.so", "2 [unknown]"));
  EXPECT_THAT(rows_of(snapshot, {.keys = {}}), ElementsAre("100"));
}

TEST(HotSpots, ALineIsTheInnermostAndItsSymbolTheOutermost) {
  const auto snapshot = KnownProfile().snapshot();
  const auto rows = rows_of(snapshot, {.keys = {Field::srcline, Field::symbol}});
  EXPECT_THAT(rows, Contains("55 known_profile.cpp:12 [.] heavy"));
  EXPECT_THAT(rows, Contains("20 known_profile.cpp:10 [.] light"));
  EXPECT_THAT(rows, Contains("6 do_work+0 [k] do_work"));
  EXPECT_THAT(rows_of(snapshot, {.keys = {Field::srcfile}}),
              ElementsAre("87 known_profile.cpp", "13 "));
}

TEST(HotSpots, FiltersKeepTheTotalAndHidingShrinksIt) {
  const auto snapshot = KnownProfile().snapshot();
  const auto by_command = [&](const Filter& filter, bool relative = false) {
    return rows_of(snapshot, {.keys = {Field::comm}, .filter = filter, .relative = relative});
  };
  EXPECT_THAT(by_command({.values = {{Field::symbol, {"light"}}}}),
              ElementsAre("12 shop", "8 other"));
  EXPECT_THAT(by_command({.values = {{Field::symbol, {"light"}}}}, true),
              ElementsAre("60 shop", "40 other"));
  EXPECT_THAT(by_command({.values = {{Field::tid, {"101"}}, {Field::dso, {"libpart.so"}}}}),
              ElementsAre("9 worker one"));
  EXPECT_THAT(by_command({.values = {{Field::tgid, {"200"}}, {Field::cpu, {"0"}}}}), ElementsAre());
  EXPECT_THAT(by_command({.search = "shelf"}), ElementsAre("3 shop"));
  EXPECT_THAT(by_command({.search = "Heavy"}), ElementsAre());
  EXPECT_THAT(by_command({.only_kernel = true}), ElementsAre("6 shop", "5 other"));
  EXPECT_THAT(by_command({.hide_user = true}), ElementsAre("55 shop", "45 other"));
  EXPECT_THAT(by_command({.hide_kernel = true, .hide_unresolved = true}), Contains("9 other"));

  const SharedHotSpots awake = HotSpotFinder().find(snapshot, {.filter = {.hide_idle = true}});
  EXPECT_EQ(awake->idle.front().samples, 5);
  EXPECT_EQ(awake->whole.front().samples, 95);
}

TEST(HotSpots, ARowsFilterSelectsTheCountsBehindIt) {
  const auto snapshot = KnownProfile().snapshot();
  const SharedHotSpots spots =
      HotSpotFinder().find(snapshot, {.keys = {Field::comm, Field::dso, Field::symbol}});
  ASSERT_EQ(spots->rows.size(), 9);
  for (const HotSpot& row : spots->rows) {
    const Filter filter = filter_for_row(spots->query, row);
    FilterCache behind(*snapshot->modules, filter);
    profile::Weight sum;
    for (const profile::Count& count : snapshot->counts) {
      if (behind.admits(*snapshot, count)) sum += count.weight;
    }
    EXPECT_EQ(sum, row.costs.front().self) << cell_text(row, Field::symbol);
  }
}

TEST(HotSpots, AZoomIntoARowOfAnyKeyListsJustItsSamples) {
  const auto snapshot = std::make_shared<profile::Snapshot>(*KnownProfile().snapshot());
  for (profile::LabelSet& labels : snapshot->label_sets) {
    labels[profile::Label::core_type].text =
        snapshot->modules->keep(labels[profile::Label::cpu].number == 0 ? "cpu_core" : "cpu_atom");
    labels[profile::Label::time].number = 100'000'000 * labels[profile::Label::cpu].number;
    labels[profile::Label::wait].number = labels[profile::Label::cpu].number == 0 ? 0 : 2;
    labels[profile::Label::data] = {
        4, snapshot->modules->keep(labels[profile::Label::cpu].number == 0 ? "PairPair::left"
                                                                           : "Slotcount")};
  }
  for (const Field key : all_keys()) {
    const SharedHotSpots spots = HotSpotFinder().find(snapshot, {.keys = {key}});
    ASSERT_GT(spots->rows.size(), 1U) << name_of(key);
    for (const HotSpot& row : spots->rows) {
      const SharedHotSpots inside =
          HotSpotFinder().find(snapshot, {.filter = filter_for_row(spots->query, row)});
      EXPECT_EQ(inside->admitted.front(), row.costs.front().self)
          << name_of(key) << " " << cell_text(row, key);
    }
  }
}

TEST(HotSpots, ChildrenCountARecursiveFunctionOnce) {
  const auto snapshot = KnownProfile({.stacks = true}).snapshot();
  HotSpotQuery query{.keys = {Field::symbol}, .calls = CallGraphStyle{}, .children = true};
  EXPECT_THAT(
      rows_of(snapshot, query),
      testing::IsSupersetOf({"69/0 [.] main", "64/0 [.] serve", "55/55 [.] heavy",
                             "15/0 [.] recurse", "20/20 [.] light", "20/0 [.] bump (inlined)"}));
  query.filter.values[Field::symbol] = {"serve"};
  EXPECT_THAT(rows_of(snapshot, query), ElementsAre("64/0 [.] serve"));
  query.children = false;
  EXPECT_THAT(rows_of(snapshot, query), ElementsAre());
}

TEST(HotSpots, AHierarchyListsParentsFirstAndAddsUp) {
  EXPECT_THAT(rows_of(KnownProfile().snapshot(),
                      {.keys = {Field::comm, Field::dso}, .hierarchy = true, .least_percent = 6}),
              ElementsAre("61 shop", "55 shop known_profile", "6 shop [kernel.kallsyms]",
                          "24 worker one", "15 worker one known_profile", "9 worker one libpart.so",
                          "15 other", "8 other known_profile"));
}

TEST(HotSpots, LimitsDropRows) {
  const auto snapshot = KnownProfile().snapshot();
  EXPECT_EQ(rows_of(snapshot, {.least_samples = 9}).size(), 3);
  EXPECT_EQ(rows_of(snapshot, {.least_percent = 20}).size(), 2);
  EXPECT_THAT(rows_of(snapshot, {.most_rows = 1}), ElementsAre("55 known_profile [.] heavy"));
}

TEST(HotSpots, RowsKeepTheirIdsWhenRanksChange) {
  const auto snapshot = KnownProfile().snapshot();
  auto later = std::make_shared<profile::Snapshot>(*snapshot);
  std::reverse(later->counts.begin(), later->counts.end());
  for (profile::Count& count : later->counts) count.weight.period = 1 / count.weight.period;
  const auto ids = [](const profile::SharedSnapshot& some) {
    const SharedHotSpots spots = HotSpotFinder().find(some, {});
    std::vector<std::pair<std::string, u64>> named;
    for (const HotSpot& row : spots->rows)
      named.emplace_back(cell_text(row, Field::symbol), row.id);
    return named;
  };
  EXPECT_NE(ids(snapshot), ids(later));
  EXPECT_THAT(ids(later), testing::UnorderedElementsAreArray(ids(snapshot)));
  std::set<u64> distinct;
  for (const auto& [name, id] : ids(snapshot)) distinct.insert(id);
  EXPECT_EQ(distinct.size(), 7);
}

TEST(HotSpots, EventsStandSideBySide) {
  const auto snapshot = KnownProfile({.page_faults = true, .grouped = true}).snapshot();
  EXPECT_THAT(event_sets(*snapshot->run, true), ElementsAre(ElementsAre(0, 1)));
  EXPECT_THAT(event_sets(*snapshot->run, false), ElementsAre(ElementsAre(0), ElementsAre(1)));
  const SharedHotSpots spots = HotSpotFinder().find(snapshot, {.metrics = {0, 1}});
  const HotSpot& light = spots->rows[1];
  EXPECT_EQ(spots->percent(light.costs[0].self, 0), 20);
  EXPECT_EQ(spots->percent(light.costs[1].self, 1), 75);
}

TEST(Fields, AreParsedAsPerfDoes) {
  EXPECT_THAT(parse_fields("sym, DSO,symbol overhead_c"),
              ElementsAre(Field::symbol, Field::dso, Field::children));
  EXPECT_THROW(parse_fields("socket"), Error);
  EXPECT_THROW(parse_fields(","), Error);
}

}  // namespace hotline::analysis::hot_spots_test

#include <iostream>
#include <map>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "export/fixtures.h"
#include "export/page_in_browser.h"
#include "support/known_profile.h"
#include "support/objdump.h"
#include "support/programs.h"
#include "support/requirements.h"

namespace hotline::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// access_patterns.c's `pair`, whose halves two threads load and store, `distance` bytes apart.
std::string write_false_sharing(const std::string& path, u64 distance = 8) {
  constexpr u64 contended_load = PERF_MEM_OP_LOAD |
                                 (PERF_MEM_LVL_HIT | PERF_MEM_LVL_L3) << PERF_MEM_LVL_SHIFT |
                                 PERF_MEM_SNOOP_HITM << PERF_MEM_SNOOP_SHIFT;
  RecordingBuilder recording;
  recording.add_event("cpu/mem-loads/P", PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC);
  recording.add_thread(100, 100, "left");
  recording.add_thread(100, 101, "<b>right</b>");
  const MappedBinary binary = recording.map_binary(100, build_program("access_patterns.c"));
  for (const i32 side : {0, 1}) {
    for (const bool stores : {false, true}) {
      recording.add({.tid = 100 + side,
                     .ip = binary.address_of(std::string(stores ? "store_" : "load_") +
                                             (side == 0 ? "left" : "right")),
                     .cpu = side,
                     .data_address = binary.address_of("pair") + distance * side,
                     .data_source = stores ? PERF_MEM_OP_STORE : contended_load,
                     .count = 30});
    }
  }
  return recording.write(path);
}

TEST_F(PageInBrowser, ShowsAProfile) {
  check("profile.js",
        exported("html", KnownProfile({.stacks = true, .page_faults = true}).input()));
}

TEST_F(PageInBrowser, KeepsHostileNamesAsText) {
  check("hostile.js", exported("html", HostileRecording().input()));
}

TEST_F(PageInBrowser, ShowsCacheLines) {
  check("cache_lines.js", exported("html", {"-i", write_false_sharing(folder_ / "c2c.data")}));
}

TEST_F(PageInBrowser, ShowsARecordingWithoutSamples) {
  RecordingBuilder recording;
  recording.add_thread(100, 100, "idle");
  check("empty.js", exported("html", {"-i", recording.write(folder_ / "empty.data")}));
}

// So many samples of a millisecond in each of some functions of known_profile.cpp, under main().
std::string write_costs(const std::string& path, const std::map<std::string, int>& samples) {
  RecordingBuilder recording;
  recording.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN);
  const MappedBinary binary = recording.map_binary(100, build_program("known_profile.cpp"));
  const u64 main = binary.address_of("main") + 7;
  for (const auto& [name, count] : samples) {
    recording.add(
        {.ip = binary.address_of(name), .callers = {main}, .period = 1'000'000, .count = count});
  }
  return recording.write(path);
}

std::string page_of_diff(const std::string& before, const std::string& after,
                         const std::string& rows = "symbol") {
  return output_of({hotline_program(), "diff", "--format", "html", "-s", rows, before, after});
}

TEST_F(PageInBrowser, ShowsADifference) {
  check("diff.js",
        page_of_diff(write_costs(folder_ / "old.data",
                                 {{"copy_part", 1000}, {"heavy", 1000}, {"serve", 1000}}),
                     write_costs(folder_ / "new.data", {{"heavy", 3000}, {"serve", 1010}})));
}

// 8,000 stacks of a millisecond, that part near their roots and then go through 30 more functions.
// Of each hundred, so many end in heavy(); 10 in heavy_too(); 10 in bump(), inlined in light(); and
// 5 in rest(), under heavy(). The others end in rest(), but for those that heavy() lacks to
// have 18.
class DeepRecordings : public PageInBrowser {
 protected:
  // With `padding`, the other functions' names are too long for a page to hold them all.
  void build(int functions, size_t padding) {
    std::string source = R"(volatile int n;
        __attribute__((always_inline)) static inline void bump(void) { n = 1; }
        void light(void) { bump(); }
        void heavy(void) {} void heavy_too(void) {} void rest(void) {} int main(void) {}
        asm(".text\nwalkers:\n")";
    for (int function = 0; function < functions; ++function) {
      source += fmt::format(R"(".type {0},%function\n{0}: .skip 16\n.size {0},16\n")"
                            "\n",
                            fmt::format("walk{:x<{}}", function, padding));
    }
    output_of({"gcc", "-O1", "-g", "-o", folder_ / "deep", folder_.write("deep.c", source + ");")});
    functions_ = functions;
  }

  std::string write(const std::string& name, int in_heavy) {
    RecordingBuilder recording;
    recording.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN);
    recording.add_thread(100, 100, "deep");
    const MappedBinary binary = recording.map_binary(100, folder_ / "deep");
    std::map<std::string, u64> at;
    for (const char* symbol : {"heavy", "heavy_too", "light", "rest", "main", "walkers"}) {
      at[symbol] = binary.address_of(symbol);
    }
    std::mt19937 random(in_heavy);
    for (int sample = 0; sample < 8000; ++sample) {
      const int percent = sample % 100;
      if (percent >= in_heavy && percent < 18) continue;
      TestSample deep{.ip = at[percent < 18   ? "heavy"
                               : percent < 28 ? "heavy_too"
                               : percent < 38 ? "light"
                                              : "rest"],
                      .period = 1'000'000};
      if (percent >= 95) deep.callers.push_back(at["heavy"] + 1);
      while (deep.callers.size() < 30) {
        deep.callers.push_back(at["walkers"] + 16 * (random() % functions_) + 4);
      }
      deep.callers.push_back(at["main"] + 1);
      deep.time = 1'000'300'000 + u64{1'000'000} * sample;
      recording.add(deep);
    }
    return recording.write(folder_ / name);
  }

 private:
  int functions_ = 0;
};

TEST_F(DeepRecordings, GiveAFunctionOneShareInTableAndGraph) {
  build(200, 1);
  const std::string after = write("new.data", 18);
  check("deep.js", exported("html", {"-i", after}));
  check("deep_diff.js", page_of_diff(write("old.data", 6), after));
}

TEST_F(DeepRecordings, StillDoWhereFramesMustBeLeftOut) {
  // Each of its exports takes minutes there.
  NEEDS(no_sanitizer());
  build(25'000, 350);
  const std::string after = write("new.data", 18);
  check("pruned.js", exported("html", {"-i", after}));
  check("pruned_diff.js", page_of_diff(write("old.data", 6), after));
}

TEST_F(PageInBrowser, GivesMissingSourceLittleRoom) {
  std::string source = fmt::format("volatile int n;\n#line 1 \"/gone/{:x<200}/lost.c\"\n", "");
  source += "int main(void) {\n";
  for (int line = 0; line < 40; ++line) source += "n = 1;\n";
  output_of({"gcc", "-O1", "-g", "-o", folder_ / "lost", folder_.write("lost.c", source + "}")});
  RecordingBuilder recording;
  const MappedBinary binary = recording.map_binary(100, folder_ / "lost");
  for (const ObjdumpLine& line : objdump_of(folder_ / "lost", "main")) {
    recording.add({.ip = binary.address_of(ElfAddress{line.address})});
  }
  check("missing.js",
        exported("html", {"-i", recording.write(folder_ / "lost.data"), "--no-redact"}));
}

TEST_F(PageInBrowser, ShowsWhatBecameOfContention) {
  check("contention.js",
        page_of_diff(write_false_sharing(folder_ / "old.data"),
                     write_false_sharing(folder_ / "new.data", 4096), "cacheline"));
}

TEST(PageExport, ADifferenceKeepsHostileNamesAsText) {
  const HostileRecording before;
  const HostileRecording after;
  const nlohmann::json page = data_of_page(page_of_diff(before.input()[1], after.input()[1]));
  const size_t name = page["events"][0]["rows"][0]["name"];
  EXPECT_EQ(page["names"][name]["text"], HostileRecording::function);
}

TEST(PageExport, NoSourceKeepsTheLinesNumbersAndNotTheirText) {
  const KnownProfile profile;
  const std::string text = "total = total * 3 + 1";
  EXPECT_THAT(exported("html", profile.input()), HasSubstr(text));
  const std::string page = exported("html", profile.input() + Arguments{"--no-source"});
  for (const std::string& secret : {text, std::string("KEPT"), std::string("always_inline")}) {
    EXPECT_THAT(page, Not(HasSubstr(secret)));
  }
  const nlohmann::json event = data_of_page(page)["events"][0];
  const nlohmann::json& heavy =
      event["listings"][event["scopes"][0]["functions"][0]["name"].dump()];
  EXPECT_EQ(heavy["places"][0]["line"], 12);
  EXPECT_EQ(heavy["places"][0]["self"], 100);
}

TEST(PageExport, ALongFunctionKeepsItsHotInstructionsAndItsTotal) {
  const TempDir folder;
  const std::string source =
      folder.write("long.c", R"(int main(void) { asm(".fill 9000, 1, 0x90"); })");
  output_of({"gcc", "-O2", "-o", folder / "long", source});
  RecordingBuilder recording;
  const u64 main = recording.map_binary(100, folder / "long").address_of("main");
  recording.add({.ip = main + 8000, .count = 500});
  for (u64 offset = 0; offset < 5000; offset += 10) recording.add({.ip = main + offset});

  const nlohmann::json page =
      data_of_page(exported("html", {"-i", recording.write(folder / "perf.data")}));
  const nlohmann::json& rows = page["events"][0]["listings"].front()["instructions"];
  int samples = 0;
  int instructions = 0;
  for (const nlohmann::json& row : rows) {
    samples += row.value("samples", 0);
    instructions += row.value("leftOut", 1);
    if (row["at"] == "1f40") {
      EXPECT_EQ(row["landed"], 50);
    }
  }
  EXPECT_EQ(samples, 1000);
  EXPECT_GE(instructions, 9000);
  EXPECT_LT(rows.size(), 4000);
  EXPECT_THAT(rows.dump(), HasSubstr(R"("at":"1f40")"));
}

// In full, the names alone would take over 15 MB.
TEST(PageExport, StaysUnderTenMegabytesWhateverTheProfile) {
  const TempDir folder;
  const std::string page = exported(
      "html", write_sprawling_recording(
                  folder, {.count = 4000, .depth = 28, .functions = 50'000, .name_length = 350}));
  EXPECT_LT(page.size(), 10'000'000);
  const nlohmann::json scope = data_of_page(page)["events"][0]["scopes"][0];
  EXPECT_EQ(samples_in_flame(scope["callersFirst"]), 4000);
  EXPECT_GT(scope["callersFirst"]["name"].size(), 100);
}

using SlowPage = PageInBrowser;

// It prints how long the page takes to open, for docs/export.md.
TEST_F(SlowPage, OfAMillionDifferentStacksIsSmallAndOpens) {
  const std::string page = exported(
      "html",
      write_sprawling_recording(
          folder_, {.count = 1'000'000, .depth = 20, .functions = 50'000, .name_length = 60}));
  EXPECT_LT(page.size(), 10'000'000);
  EXPECT_EQ(data_of_page(page)["events"][0]["scopes"][0]["samples"], 1'000'000);
  const std::string timing = output_of(
      {"node", source_path("web/tests/opening_time.js"), folder_.write("page.html", page)});
  EXPECT_THAT(timing, testing::ContainsRegex("median [0-9]+ ms"));
  std::cout << timing;
}

}  // namespace
}  // namespace hotline::test

#include <iostream>
#include <numeric>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "export/fixtures.h"
#include "export/html/timed_costs.h"
#include "export/page_in_browser.h"
#include "support/objdump.h"
#include "support/programs.h"

namespace hotline::test {
namespace {

constexpr u64 one_millisecond = 1'000'000;

// The return address of the first call from one function to another, by their linkage names.
u64 after_call(const MappedBinary& binary, const std::string& program, const std::string& caller,
               const std::string& callee) {
  const std::vector<ObjdumpLine> lines = objdump_of(program, caller);
  const auto call = std::ranges::find_if(lines, [&](const ObjdumpLine& line) {
    return line.text.find("<" + callee + ">") != std::string::npos;
  });
  return binary.address_of(ElfAddress{lines.at(call - lines.begin() + 1).address});
}

// Eight seconds at 1 kHz. `server` is in parse(), and a tenth of the time at the end of serve();
// but from 1 s on, every two seconds, it is in sweep() under compact() for 200 ms. `<i>helper` is
// half as busy, in hash() under nine callers, and its periods vary.
std::string write_bursts(const std::string& path,
                         const std::string& program = build_program("page_timeline.cpp")) {
  RecordingBuilder recording;
  recording.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN);
  recording.add_thread(100, 100, "server");
  recording.add_thread(100, 101, "<i>helper");
  const MappedBinary binary = recording.map_binary(100, program);
  const auto after = [&](const std::string& caller, const std::string& callee) {
    return after_call(binary, program, caller, callee);
  };
  const u64 main = after("main", "serve");
  const TestSample steady{.ip = binary.address_of("parse"),
                          .callers = {after("serve", "parse"), main}};
  const TestSample ending{
      .ip = binary.address_of(ElfAddress{objdump_of(program, "serve").back().address}),
      .callers = {main}};
  const TestSample burst{.ip = binary.address_of("sweep"),
                         .callers = {after("compact", "sweep"), after("serve", "compact"), main}};
  std::vector<u64> hashers{after("hash_all", "hash"), after("hash_all", "hash")};
  for (int client = 0; client < 8; ++client) {
    hashers.push_back(after(fmt::format("_Z6clientILi{}EEvv", client), "hash"));
  }
  const u64 hash = binary.address_of("hash");
  for (u64 tick = 0; tick < 8000; ++tick) {
    const u64 time = 1'000'300'000 + tick * one_millisecond;
    TestSample sample = tick % 2000 / 200 == 5 ? burst : tick % 10 == 0 ? ending : steady;
    sample.period = one_millisecond;
    sample.time = time;
    recording.add(sample);
    if (tick % 2 == 1) continue;
    recording.add({.tid = 101,
                   .ip = hash,
                   .callers = {hashers[tick / 2 % hashers.size()]},
                   .period = one_millisecond - tick % 7 * 1000,
                   .time = time + 1000});
  }
  return recording.write(path);
}

using PageWithTimeline = PageInBrowser;

TEST_F(PageWithTimeline, FindsABurstAndShowsARangeAsReportDoes) {
  const std::string recording = write_bursts(folder_ / "bursts.data");
  check("timeline.js", exported("html", {"-i", recording}), recording);
}

TEST_F(PageWithTimeline, KeepsItsViewInTheAddress) {
  check("address.js", exported("html", {"-i", write_bursts(folder_ / "bursts.data")}));
}

TEST_F(PageWithTimeline, LeadsFromAFunctionToItsCalls) {
  check("callers.js", exported("html", {"-i", write_bursts(folder_ / "bursts.data")}));
}

TEST_F(PageWithTimeline, CutsWaitsAtTheEdgesOfARange) {
  NEEDS(unprivileged_sampling());
  const std::string recording = folder_ / "wall.data";
  output_of({hotline_program(), "record", "--wall", "-o", recording, "--",
             build_program("page_timeline.cpp")});
  check("waits.js", exported("html", {"-i", recording}), recording);
}

TEST(PageExport, HasTheArgumentsOfProcessesOnlyIfAsked) {
  NEEDS(unprivileged_sampling());
  const TempDir folder;
  const std::string recording = folder / "perf.data";
  output_of({hotline_program(), "record", "-o", recording, "--", "sh", "-c",
             "for each in 1 2 3; do \"$0\" hunter2; done", build_program("page_timeline.cpp")});
  const std::string page = exported("html", {"-i", recording});
  EXPECT_THAT(data_of_page(page)["events"][0]["timeline"]["lanes"].dump(),
              testing::HasSubstr("page_timeline"));
  EXPECT_THAT(page, testing::Not(testing::HasSubstr("hunter2")));
  const nlohmann::json whole = data_of_page(exported("html", {"-i", recording, "--no-redact"}));
  EXPECT_THAT(whole["events"][0]["timeline"]["lanes"].dump(), testing::HasSubstr("hunter2"));
}

TEST(PageExport, SeveralRecordingsHaveNoTimeline) {
  const TempDir folder;
  const std::string page = exported(
      "html", {"-i", write_bursts(folder / "one.data"), "-i", write_bursts(folder / "two.data")});
  EXPECT_FALSE(data_of_page(page)["events"][0].contains("timeline"));
}

TEST(PageExport, TimesGiveWayBeforeWeightsDo) {
  exports::TimedCosts timed;
  std::vector<u32> boxes(20);
  std::iota(boxes.begin(), boxes.end(), 0);
  for (u32 sample = 0; sample < 40'000; ++sample) {
    timed.costs.push_back({sample * one_millisecond, 0, sample % 20, {1, 1000}});
    timed.span.extend_to(timed.costs.back().time);
  }
  const auto within = [&](size_t bytes) {
    const nlohmann::json data = exports::timed_cost_data(timed, boxes, bytes);
    EXPECT_LE(data["packedBuckets"].get<std::string>().size(), bytes);
    return std::pair(data["width"].get<u64>() / one_millisecond, data["isEstimate"].get<bool>());
  };
  EXPECT_EQ(within(1'000'000), std::pair(u64{1}, false));
  EXPECT_EQ(within(20'000), std::pair(u64{100}, false));
  EXPECT_EQ(within(5000), std::pair(u64{100}, true));
}

using SlowPageWithTimeline = PageInBrowser;

TEST_F(SlowPageWithTimeline, FindsABurstInFirefox) {
  NEEDS(program("firefox-esr"));
  check("firefox.js", exported("html", {"-i", write_bursts(folder_ / "bursts.data")}));
}

// Eight threads at 4 kHz, each sample in one of 50,000 stacks that are twelve deep. It prints the
// figures of docs/export.md.
TEST_F(SlowPageWithTimeline, OfAMillionSamplesIsSmallAndExact) {
  constexpr u64 text = 0xffffffff81000000;
  constexpr u64 functions = 2000;
  std::string symbols = fmt::format("{:x} T _text\n", text);
  for (u64 function = 1; function <= functions + 1; ++function) {
    symbols += fmt::format("{:x} T function_{}\n", text + 16 * function, function);
  }
  RecordingBuilder recording;
  recording.add_event("cpu-clock", PERF_SAMPLE_CALLCHAIN);
  recording.map_kernel();
  for (i32 tid = 100; tid < 108; ++tid) recording.add_thread(100, tid, "worker");
  std::mt19937 random(1);
  for (u64 sample = 0; sample < 1'000'000; ++sample) {
    const u64 stack = random() % 50'000;
    std::vector<u64> frames;
    for (u64 level = 0; level < 12; ++level) {
      frames.push_back(text + 16 * (1 + ((stack >> level) * 7 + level) % functions) + 4);
    }
    recording.add({.tid = static_cast<i32>(100 + sample % 8),
                   .ip = frames.front(),
                   .callers = {frames.begin() + 1, frames.end()},
                   .period = 250'000,
                   .time = 1'001'000'000 + sample * 31'250});
  }
  const std::string page = exported("html", {"-i", recording.write(folder_ / "million.data"),
                                             "--kallsyms", folder_.write("kallsyms", symbols)});
  EXPECT_LT(page.size(), 10'000'000);
  const nlohmann::json timeline = data_of_page(page)["events"][0]["timeline"];
  EXPECT_EQ(timeline["isEstimate"], false);
  EXPECT_LE(timeline["width"], 10 * one_millisecond);
  check("million.js", page);
  std::cout << "buckets of " << timeline["width"] << " ns\n"
            << output_of({"node", source_path("web/tests/opening_time.js"),
                          folder_.write("page.html", page)});
}

}  // namespace
}  // namespace hotline::test

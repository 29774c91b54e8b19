#include <map>
#include <set>

#include <gmock/gmock.h>

#include "export/fixtures.h"
#include "support/known_profile.h"
#include "support/requirements.h"

namespace hotline::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::ElementsAre;
using testing::Pair;

json firefox_export(const Arguments& arguments) {
  return json::parse(exported("firefox", arguments));
}

// Sample counts by "outermost;...;innermost", with the depth of inlining where there is any.
std::map<std::string, int> stacks_of_thread(const json& profile, const json& thread) {
  std::map<std::string, int> counts;
  for (json stack : thread["samples"]["stack"]) {
    std::string text;
    for (; !stack.is_null(); stack = thread["stackTable"]["prefix"].at(stack.get<size_t>())) {
      const size_t frame = thread["stackTable"]["frame"].at(stack.get<size_t>());
      const size_t function = thread["frameTable"]["func"].at(frame);
      const size_t name = thread["funcTable"]["name"].at(function);
      const int depth = thread["frameTable"]["inlineDepth"].at(frame);
      text = profile["shared"]["stringArray"].at(name).get<std::string>() +
             std::string(depth, '*') + (text.empty() ? "" : ";") + text;
    }
    ++counts[text];
  }
  return counts;
}

TEST(FirefoxExport, HasEachThreadsStacks) {
  const json profile = firefox_export(KnownProfile({.stacks = true}).input());
  const json& threads = profile["threads"];
  ASSERT_EQ(threads.size(), 3);
  EXPECT_EQ(threads[1]["name"], "worker one");
  EXPECT_EQ(threads[1]["processName"], "shop");
  EXPECT_EQ(threads[1]["pid"], "100");
  EXPECT_EQ(threads[1]["tid"], "101");
  EXPECT_EQ(threads[1]["isMainThread"], false);
  EXPECT_THAT(
      stacks_of_thread(profile, threads[1]),
      ElementsAre(Pair("serve;copy_part", 9), Pair("serve;recurse;recurse;recurse;heavy", 15)));
  EXPECT_THAT(stacks_of_thread(profile, threads[2]),
              ElementsAre(Pair("[unknown]", 2), Pair("main;light;bump*", 8), Pair("poll_idle", 5)));
}

TEST(FirefoxExport, TimesAreMillisecondsFromEachRecordingsFirstSample) {
  const TempDir folder;
  const auto write = [&](const std::string& name, u64 start) {
    RecordingBuilder recording;
    recording.add_thread(100, 100, "early");
    recording.add_thread(100, 101, "late");
    recording.add({.ip = 1, .period = 250'000, .time = start});
    recording.add({.tid = 101, .ip = 1, .period = 250'000, .time = start + 1'500'000});
    recording.add({.ip = 1, .period = 250'000, .time = start + 2'000'250'000});
    return recording.write(folder / name);
  };
  const json profile = firefox_export(
      {"-i", write("a.data", 5'000'000'000), "-i", write("b.data", 900'000'000'000)});
  EXPECT_EQ(profile["meta"]["interval"], 0.25);
  std::map<std::string, json> times;
  for (const json& thread : profile["threads"]) times[thread["tid"]] = thread["samples"]["time"];
  const json early{0, 2000.25};
  const json late = json::array({1.5});
  EXPECT_THAT(times, ElementsAre(Pair("100", early), Pair("100.1", early), Pair("101", late),
                                 Pair("101.1", late)));
}

TEST(FirefoxExport, GivesEachEventItsOwnTracks) {
  std::map<std::string, int> samples;
  std::set<std::string> ids;
  const json profile = firefox_export(KnownProfile({.page_faults = true}).input());
  for (const json& thread : profile["threads"]) {
    samples[thread["name"]] = thread["samples"]["length"];
    ids.insert(thread["tid"]);
  }
  EXPECT_THAT(samples, Contains(Pair("shop (cpu-clock)", 61)));
  EXPECT_THAT(samples, Contains(Pair("shop (page-faults)", 3)));
  EXPECT_EQ(ids.size(), 5);
}

TEST(FirefoxExport, HostileNamesStayText) {
  const json profile = firefox_export(HostileRecording().input());
  EXPECT_EQ(profile["threads"][0]["name"], HostileRecording::thread);
  EXPECT_EQ(profile["libs"][0]["name"], HostileRecording::object);
  EXPECT_THAT(stacks_of_thread(profile, profile["threads"][0]),
              ElementsAre(Pair(HostileRecording::function, 7)));
}

// profiler-cli is Firefox Profiler's own loader and call tree, without its user interface.
TEST(SoloFirefoxExport, IsReadByTheProfilersOwnCode) {
  const std::string reader = source_path("web/node_modules/.bin/profiler-cli");
  NEEDS(program("node"));
  NEEDS(file(reader));
  const TempDir folder;
  folder.write("profile.json", exported("firefox", KnownProfile({.stacks = true}).input()));
  // Its `load` command gives the daemon only half a second to start, so the test starts it.
  const RunOptions options{.folder = folder.path(),
                           .environment = {"PROFILER_CLI_SESSION_DIR=" + folder.path()}};
  const Subprocess daemon({reader, "--daemon", folder / "profile.json", "--session", "s"}, options);
  ASSERT_TRUE(eventually([&] { return run({reader, "status"}, options).status == 0; }))
      << daemon.err();
  output_of({reader, "thread", "select", "t-0"}, options);
  const json answer = json::parse(output_of({reader, "thread", "functions", "--json"}, options));
  std::map<std::string, std::pair<int, int>> samples;
  for (const json& function : answer.at("functions")) {
    samples[function.at("name")] = {function.at("selfSamples"), function.at("totalSamples")};
  }
  EXPECT_THAT(samples, Contains(Pair("heavy", Pair(40, 40))));
  EXPECT_THAT(samples, Contains(Pair("bump", Pair(12, 12))));
  EXPECT_THAT(samples, Contains(Pair("main", Pair(0, 61))));
}

}  // namespace
}  // namespace hotline::test

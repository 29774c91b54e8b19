// Real programs without frame pointers, whose stacks are known.

#include <algorithm>
#include <filesystem>
#include <map>
#include <regex>

#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "support/programs.h"
#include "support/requirements.h"
#include "support/stacks.h"

namespace hotline::test::known_stacks_test {

using Patterns = std::map<std::string, std::string>;  // By scene.

// What lies between a scene's root and its own function. A static program's libc has other names.
constexpr std::string_view from_start = "_start;[^;]+;[^;]+;main;play;";
const std::string any_frames = "([^;[]+;)*";

Patterns patterns_of_scenes() {
  const std::string start(from_start);
  return {
      {"plain", start + "plain;middle \\(inlined\\);inner;spin"},
      {"recursion", start + "recursion;(descend;){5}spin"},
      {"callback", start + "callback;([^;[]+;)+compare;spin"},
      {"signalled", start + "signalled;([^;[]+;)+\\[signal frame\\];handler;spin"},
      {"vdso", start + "vdso(;[^;[]+)*"},
      {"stub", start + "stub(;labs(@plt)?)?"},
      {"prologues", start + "prologues(;brief)?"},
      {"realigned", start + "realigned;spin"},
      {"deep", "\\[truncated\\];(bulky;){3}spin"},
      // Code with no unwind table has no known caller until it has set its frame pointer.
      {"jit", start + "jit;\\?;spin|\\[truncated\\];\\?"},
      {"thread", any_frames + "thread_main;play;plain;middle \\(inlined\\);inner;spin"},
  };
}

// A sample may find a scene in the handler of the timer that ends it, or in the C library, which
// three of its functions call, or in the thunk by which 32-bit code finds its data. This is the
// stack that such a detour set out from.
std::string without_detours(const std::string& stack) {
  static const std::regex timer_or_thunk(
      "(;__x86.get_pc_thunk\\.\\w+)?(;\\[signal frame\\](;tick(;__x86.get_pc_thunk\\.\\w+)?)?)?$");
  static const std::regex library(
      ";(play|callback|signalled)(;(?!(play|callback|signalled|compare|handler|spin|plain|inner|"
      "recursion|descend|vdso|stub|prologues|brief|realigned|deep|bulky|jit)(;|$))[^;[]+)+$");
  static const std::regex renaming_in_rust("::main;(std|core)::.*");
  const std::string own =
      std::regex_replace(std::regex_replace(stack, timer_or_thunk, ""), library, ";$1");
  return std::regex_replace(own, renaming_in_rust, "::main");
}

// A scene spends a little time in the functions on the way to `spin`. Such a stack must be the
// start of an expected one. Where that one is cut, it is whole until it outgrows the stack copy.
bool is_on_the_way(const std::string& stack, const std::vector<std::string>& expected) {
  static const std::regex into_the_deep(
      "_start;[^;]+;[^;]+;main;play(;deep(;bulky){0,3})?|"
      "\\[truncated\\]((((;[^;]+){0,2};main)?;play)?;deep(;bulky){2,3}|(;bulky){3,4})");
  const std::string start = without_detours(stack);
  // No scene runs above main(), so a shorter stack has lost frames.
  if (start.find("main") == std::string::npos && !start.starts_with("[truncated]")) return false;
  return std::ranges::any_of(expected, [&](const std::string& whole) {
    if (whole.starts_with("[truncated]") && whole.ends_with("bulky;spin") &&
        std::regex_match(start, into_the_deep))
      return true;
    return start != "[truncated]" && (whole + ';').starts_with(start + ';');
  });
}

// Each start of `stack`, less the caller of its last function.
std::vector<std::string> with_a_caller_skipped(const std::string& stack) {
  const std::vector<std::string_view> frames = split(stack, ';');
  std::vector<std::string> stacks;
  std::string start;
  for (size_t index = 0; index + 2 < frames.size(); ++index) {
    start.append(frames[index]).append(";");
    stacks.push_back(start + std::string(frames[index + 2]));
  }
  return stacks;
}

enum class Walk { unwind_tables, frame_pointers };

void expect_stacks(const std::string& recording, const Patterns& patterns,
                   Walk walk = Walk::unwind_tables) {
  const ReadStacks read = read_stacks(recording, {}, true);
  for (const auto& [scene, pattern] : patterns) {
    std::map<std::string, int> counts;
    for (size_t index = 0; index < read.stacks.size(); ++index) {
      if (read.comms[index] == scene) ++counts[read.stacks[index]];
    }
    const std::regex matcher(pattern);
    std::vector<std::string> expected;
    int expected_samples = 0;
    for (const auto& [stack, count] : counts) {
      if (!std::regex_match(stack, matcher)) continue;
      expected.push_back(stack);
      if (scene == "deep" || !stack.starts_with("[truncated]")) expected_samples += count;
      if (walk == Walk::frame_pointers)
        std::ranges::copy(with_a_caller_skipped(stack), std::back_inserter(expected));
    }
    EXPECT_GE(expected_samples, 100) << scene << ": " << testing::PrintToString(counts);
    for (const auto& [stack, count] : counts) {
      // The C library keeps no frame pointers, and a signal's frame has none.
      static const std::regex in_own_code(".*;(play|deep|bulky|spin)");
      if (walk == Walk::frame_pointers && !std::regex_match(stack, in_own_code)) continue;
      EXPECT_TRUE(std::regex_match(stack, matcher) || is_on_the_way(stack, expected))
          << scene << " has " << count << " of " << stack;
    }
  }
}

Patterns only(const Arguments& scenes) {
  Patterns patterns;
  for (const std::string& scene : scenes) patterns[scene] = patterns_of_scenes().at(scene);
  return patterns;
}

class KnownStacks : public testing::Test {
 protected:
  void SetUp() override { NEEDS(sampling()); }

  static std::string build(const std::string& compiler, const Arguments& flags = {}) {
    return build_program("known_stacks.c", {compiler, Arguments{"-O2", "-g", "-fomit-frame-pointer",
                                                                "-fno-builtin", "-pthread"} +
                                                          flags});
  }

  std::string record(const Arguments& recorder, const Arguments& command,
                     bool unprivileged = false) {
    const std::string path = folder_ / "perf.data";
    output_of(recorder + Arguments{"-e", "cpu-clock:u", "-F", "4000", "-o", path, "--"} + command,
              {.unprivileged = unprivileged});
    return path;
  }

  void expect_scenes(const std::string& program, const Arguments& scenes,
                     const Arguments& how = {"-g"}) {
    Patterns patterns = only(scenes);
    // Only a copy of a fixed size cuts the deep scene. Plain -g samples it at a quarter of the
    // rate.
    const bool is_whole = how == Arguments{"-g"} && patterns.contains("deep");
    if (is_whole) patterns["deep"] = std::string(from_start) + "deep;(bulky;){5}spin";
    const Arguments command = Arguments{program, is_whole ? "150" : "80"} + scenes;
    expect_stacks(record(Arguments{hotline_program(), "record"} + how, command), patterns);
  }

  static Arguments all_scenes() {
    Arguments scenes;
    for (const auto& [scene, pattern] : patterns_of_scenes()) {
      if (scene != "jit" || host_architecture() == Architecture::x86_64) scenes.push_back(scene);
    }
    return scenes;
  }

  TempDir folder_;
};

TEST_F(KnownStacks, OfGccUnwoundLive) { expect_scenes(build("gcc"), all_scenes()); }

TEST_F(KnownStacks, OfClangUnwoundLive) {
  NEEDS(program("clang-19"));
  expect_scenes(build("clang-19", {"-fuse-ld=lld"}), all_scenes());
}

TEST_F(KnownStacks, FromKeptCopies) {
  expect_scenes(build("gcc"), all_scenes(), {"-g", "--keep-stacks"});
}

TEST_F(KnownStacks, FromPerfsRecording) {
  NEEDS(program("perf"));
  NEEDS(program("clang-19"));
  const Arguments perf{"perf", "record", "-N", "-m", "1024", "--call-graph", "dwarf"};
  expect_stacks(record(perf, {build("clang-19"), "80"}), only(all_scenes()));
}

TEST_F(KnownStacks, OfRust) {
  NEEDS(program("rustc"));
  const std::string program =
      build_program("known_stacks_rust.rs", {.flags = {"-O2", "-g", "-Cforce-frame-pointers=no"}});
  const std::string crate = "known_stacks_rust::";
  const Patterns patterns{{"plain", "_start;.*;" + crate + "main;" + crate + "outer;(" + crate +
                                        ")?middle \\(inlined\\);" + crate + "inner;" + crate +
                                        "spin(;[^;]+ \\(inlined\\))*"}};
  expect_stacks(record({hotline_program(), "record", "-g"}, {program}), patterns);
  expect_stacks(record({hotline_program(), "record", "-g", "--keep-stacks"}, {program}), patterns);
}

TEST_F(KnownStacks, AsAnUnprivilegedUser) {
  NEEDS(unprivileged_sampling());
  const std::string program = folder_ / "known_stacks";
  std::filesystem::copy_file(build("gcc"), program);
  expect_stacks(record({hotline_program(), "record", "-g"}, {program, "150", "plain"}, true),
                only({"plain"}));
}

TEST_F(KnownStacks, OfAStaticProgram) {
  expect_scenes(build("gcc", {"-static", "-Wl,--no-eh-frame-hdr"}),
                {"plain", "callback", "signalled", "thread"});
}

TEST_F(KnownStacks, FromDebugFrameAlone) {
  expect_scenes(build("gcc", {"-fno-asynchronous-unwind-tables"}),
                {"plain", "callback", "prologues"});
}

TEST_F(KnownStacks, OfA32BitProgram) {
  NEEDS(file("/usr/lib32/libc.so.6"));
  const Arguments scenes{"plain", "callback", "realigned", "thread"};
  Patterns patterns = only(scenes);
  // qsort calls memcpy, which in this C library pushes a register that its unwind table leaves out.
  // No caller can be found there, and the stack must say so.
  patterns["callback"] += "|\\[truncated\\];0x[0-9a-f]+";
  const Arguments program{build("gcc", {"-m32"}), "80"};
  expect_stacks(record({hotline_program(), "record", "-g"}, program + scenes), patterns);
}

TEST_F(KnownStacks, BeyondTheCopyWithMoreOfItOrWithFramePointers) {
  const auto record_deep = [&](const std::string& mode, const std::string& program) {
    return record({hotline_program(), "record", "--call-graph", mode}, {program, "80", "deep"});
  };
  const std::string own_frames = "main;play;deep;(bulky;){5}spin";
  expect_stacks(record_deep("dwarf,20000", build("gcc")),
                {{"deep", "_start;[^;]+;[^;]+;" + own_frames}});
  // The C library may keep none.
  const std::string framed = build("gcc", {"-O0", "-fno-omit-frame-pointer"});
  expect_stacks(record_deep("dwarf,8192", framed),
                {{"deep", "(\\[truncated\\]|_start;[^;]+);[^;]+;" + own_frames}});
  // The kernel's walk skips the caller of a function that is in its prologue or at its return.
  expect_stacks(record_deep("fp", framed), {{"deep", ".*;" + own_frames}}, Walk::frame_pointers);
}

TEST_F(KnownStacks, AreStoredSmallAndReadByPerf) {
  NEEDS(program("perf"));
  const std::string path = record({hotline_program(), "record", "--call-graph", "dwarf,8192"},
                                  {build("gcc"), "200", "recursion", "signalled", "deep"});
  const size_t samples = read_stacks(path).stacks.size();
  EXPECT_LT(std::filesystem::file_size(path) / samples, 8400 / 20);
  const std::string script =
      std::regex_replace(output_of({"perf", "script", "-F", "ip,sym", "-i", path}),
                         std::regex("\n\\s+[0-9a-f]{1,15} "), ";");
  EXPECT_THAT(script, testing::HasSubstr(
                          "spin;descend;descend;descend;descend;descend;recursion;play;main;"));
  EXPECT_THAT(script, testing::ContainsRegex("spin;handler;[^\n]*;signalled;play;main;"));
  EXPECT_THAT(script, testing::ContainsRegex("spin;bulky;bulky;bulky\n\t7472756e63617465 "));
}

}  // namespace hotline::test::known_stacks_test

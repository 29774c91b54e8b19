// Real Node programs, launched with no flags.

#include <csignal>

#include <fmt/format.h>
#include <sys/stat.h>

#include "node_fixture.h"

namespace hotline::test::node::launch {
namespace {

// The parameter is the program.
class LaunchedNode : public NodeFixture, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    NEEDS(sampling());
    if (node == "node") NEEDS(program(node));
    if (node != "node") NEEDS(file(node));
  }
  void expect_nothing_left() const {
    EXPECT_THAT(files_in(folder), IsEmpty());
    EXPECT_THAT(files_in(temporary), IsEmpty());
  }
  // Of the samples in `callee`, the share that have `caller` right above it.
  double share_called_by(const std::string& caller, const std::string& callee) const {
    double all = 0;
    double called = 0;
    const std::string folded = read({"export", "--format", "folded", "-o", "-"});
    for (const std::string_view line : split(folded, '\n')) {
      const std::string stack = std::string(line.substr(0, line.rfind(' '))) + ";";
      const double weight = *parse_number<double>(line.substr(line.rfind(' ') + 1));
      if (stack.find(";" + callee + ";") != stack.npos) all += weight;
      if (stack.find(";" + caller + ";" + callee + ";") != stack.npos) called += weight;
    }
    return called / all;
  }

  const std::string node = GetParam();
};

TEST_P(LaunchedNode, HasNamesLinesAndSourceWithARowForAllTiers) {
  output_of(record() + Arguments{node, "--no-turbo-inlining", script("paths.js"), "0.7"}, here);
  expect_nothing_left();
  const std::string functions = report("function");
  EXPECT_THAT(shares_of(functions, "sumOfRoots"), testing::ElementsAre(testing::Gt(1)))
      << functions;
  EXPECT_THAT(functions, ContainsRegex("\\] sumOfRoots *\n"));
  EXPECT_GT(share_of(report("function,srcline"), "sumOfRoots +paths.js:6"), 1);
  EXPECT_THAT(read({"annotate", "--stdio", "sumOfRoots"}), HasSubstr("// the hot line"));
}

TEST_P(LaunchedNode, KeepsTheCallerOfCodeThatHasNoFrameYet) {
  output_of(record({"-g"}) + Arguments{node, "--no-turbo-inlining", "--max-inlined-bytecode-size=0",
                                       script("paths.js"), "1"},
            here);
  EXPECT_GT(share_called_by("viaLeft", "left"), 0.98);
  EXPECT_GT(share_called_by("main", "viaLeft"), 0.98);
}

TEST_P(LaunchedNode, ShowsInterpretedFunctionsInStacks) {
  output_of(record({"-g"}) + Arguments{node, "--max-optimized-bytecode-size=0", "--no-sparkplug",
                                       "--no-opt", script("paths.js"), "0.7"},
            here);
  EXPECT_GT(share_called_by("viaLeft", "left"), 0.98);
  EXPECT_GT(share_called_by("main", "sumOfRoots"), 0.98);
}

TEST_P(LaunchedNode, CountsTheInterpretersTimeAsTheFunctionsOwn) {
  output_of(record({"-g"}) + Arguments{node, "--max-optimized-bytecode-size=0", "--no-sparkplug",
                                       "--no-opt", script("paths.js"), "0.7"},
            here);
  const std::string table = report("function");
  EXPECT_GT(share_of(table, "\\] (sumOfRoots|viaLeft|left) ?$"), 60) << table;
  const std::string native =
      read({"report", "--stdio", "--no-children", "-g", "none", "-s", "function", "--no-runtime"});
  EXPECT_LT(share_of(native, "\\] (sumOfRoots|viaLeft|left) ?$"), 20) << native;
}

TEST_P(LaunchedNode, CoversWorkersAndChildrenAndShowsThemNoFiles) {
  here.environment.push_back("NODE_OPTIONS=--max-old-space-size=200");
  const Outcome outcome = run(record({"-q"}) + Arguments{node, script("family.js")}, here);
  EXPECT_EQ(outcome.out, "files: []\n");
  EXPECT_EQ(outcome.err, "");
  expect_nothing_left();
  const std::string table = report("function");
  EXPECT_GT(share_of(table, "inWorker"), 5) << table;
  EXPECT_GT(share_of(table, "inChild"), 5) << table;
}

TEST_P(LaunchedNode, RunsUnchangedInAFolderThatItCannotWrite) {
  NEEDS(unprivileged_sampling());
  chmod(folder.path().c_str(), 0555);
  here.unprivileged = true;
  const Outcome outcome =
      run({hotline_program(), "top", "--stdio", "-s", "function", "--", node, script("family.js")},
          here);
  EXPECT_THAT(outcome.out + outcome.err, HasSubstr("files: []"));
  EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr(",MemoryChunk,")));  // From V8's log.
  EXPECT_THAT(outcome.out, HasSubstr("inWorker")) << outcome;
  expect_nothing_left();
}

TEST_P(LaunchedNode, KeepsTheNewestCodesNameAfterAnInterrupt) {
  Subprocess recorder(record() + Arguments{node, script("server.js")}, here);
  ASSERT_TRUE(eventually([&] { return !recorder.out().empty(); })) << recorder.err();
  recorder.signal(SIGINT);
  recorder.wait();
  expect_nothing_left();
  EXPECT_GT(share_of(report("function,srcline"), "serve +server.js:4"), 40);
}

TEST_P(LaunchedNode, LeavesTheFilesThatTheUserAskedFor) {
  output_of(record() + Arguments{node, "--prof", "-e", "0"}, here);
  EXPECT_THAT(files_in(folder), testing::ElementsAre(testing::StartsWith("isolate-")));
  here.environment.push_back("NODE_OPTIONS=--no-warnings --perf_prof");
  output_of(record() + Arguments{node, "-e", "0"}, here);
  EXPECT_THAT(files_in(folder), testing::Contains(testing::StartsWith("jit-")));
}

TEST_P(LaunchedNode, TakesNoArgumentOfTheScriptForNodesOwn) {
  output_of(record() + Arguments{node, "--no-warnings", script("paths.js"), "0.3", "--prof"}, here);
  EXPECT_THAT(report("function"), ContainsRegex("sumOfRoots|viaLeft|\\] main"));
}

TEST_P(LaunchedNode, StillStartsAChildThatLinksAddressSanitizer) {
  const std::string source =
      home.write("child.c", "int puts(const char*); int main() { puts(\"ran\"); }");
  output_of({"gcc", "-fsanitize=address", source, "-o", home / "child"});
  here.environment.push_back("ASAN_OPTIONS=detect_leaks=0");
  EXPECT_EQ(
      output_of(
          record() + Arguments{node, "-e",
                               "child_process.execFileSync(process.argv[1], {stdio: 'inherit'})",
                               home / "child"},
          here),
      "ran\n");
}

TEST_P(LaunchedNode, StillRunsWithoutAJit) {
  EXPECT_EQ(output_of(record() + Arguments{node, "--jitless", "-p", "6 * 7"}, here), "42\n");
}

INSTANTIATE_TEST_SUITE_P(Installed, LaunchedNode, testing::Values("node"),
                         [](const auto&) { return "Node"; });
INSTANTIATE_TEST_SUITE_P(SlowNewest, LaunchedNode,
                         testing::Values(source_path("build/conda/node/bin/node")),
                         [](const auto&) { return "Node"; });

class NodeCommands : public NodeFixture {
 protected:
  void SetUp() override {
    NEEDS(sampling());
    NEEDS(program("node"));
  }
  std::string executable(const std::string& name, const std::string& text) const {
    chmod(home.write(name, text).c_str(), 0755);
    return home / name;
  }
  std::string preloaded_in(const Arguments& recording) const {
    return output_of(recording + Arguments{"node", "-p", "process.env.LD_PRELOAD ?? 'nothing'"},
                     here);
  }
};

TEST_F(NodeCommands, AreFollowedThroughScriptsAndShells) {
  const std::string work = script("paths.js");
  const std::string tool =
      executable("tool", fmt::format("#!/usr/bin/env node\nrequire('{}')", work));
  const std::string wrapper = executable("run", fmt::format("#!/bin/sh\ncd /\nnode {} $1\n", work));
  for (const Arguments& command : {Arguments{tool, "0.3"}, Arguments{"nice", wrapper, "0.3"},
                                   Arguments{"sh", "-c", fmt::format("true;node {} 0.3", work)}}) {
    output_of(record() + command, here);
    EXPECT_GT(share_of(report("srcfile"), "paths.js"), 5) << command.front();
  }
}

TEST_F(NodeCommands, AreFollowedThroughNpm) {
  NEEDS(program("npm"));
  folder.write("package.json",
               fmt::format(R"({{"scripts": {{"go": "node {} 0.5"}}}})", script("paths.js")));
  output_of(record() + Arguments{"npm", "run", "--no-update-notifier", "go"}, here);
  EXPECT_GT(share_of(report("srcfile"), "paths.js"), 2);
  EXPECT_THAT(files_in(folder), testing::ElementsAre("package.json"));
}

TEST_F(NodeCommands, AloneGetAnotherEnvironment) {
  EXPECT_THAT(preloaded_in(record()), HasSubstr(home.path()));
  EXPECT_THAT(output_of(record() + Arguments{"env"}, here), Not(HasSubstr("LD_PRELOAD")));
  const Subprocess other({"sleep", "60"});
  EXPECT_EQ(preloaded_in(record({"-p", std::to_string(other.pid())})), "nothing\n");
  EXPECT_EQ(preloaded_in(record({"--no-runtime"})), "nothing\n");
  EXPECT_EQ(preloaded_in(record({"-N"})), "nothing\n");
  EXPECT_THAT(preloaded_in({hotline_program(), "c2c", "record", "-o", data, "--"}),
              HasSubstr("nothing"));
}

TEST_F(NodeCommands, KeepTheUsersOwnLibrariesFirst) {
  NEEDS(no_sanitizer());
  here.environment.push_back("LD_PRELOAD=libm.so.6");
  EXPECT_THAT(preloaded_in(record()), testing::StartsWith("libm.so.6:/"));
}

TEST_F(NodeCommands, RunWithoutNamesIfOthersCouldReplaceTheLibrary) {
  const std::string shared = fmt::format("{}/.debug/.hotline-{}", home.path(), geteuid());
  std::filesystem::create_directories(shared);
  chmod(shared.c_str(), 0777);
  const Outcome outcome = run(record() + Arguments{"node", "-p", "process.env.LD_PRELOAD"}, here);
  EXPECT_EQ(outcome.out, "undefined\n");
  EXPECT_THAT(outcome.err, HasSubstr("JavaScript will have no names: others may write to"));
}

TEST_F(NodeCommands, ThatOutliveHotlineWriteNothing) {
  const std::string variables = output_of(
      record() + Arguments{"sh", "-c", "env | grep -E '^(LD_PRELOAD|HOTLINE)' # for node"}, here);
  for (const std::string_view variable : split(variables, '\n'))
    here.environment.emplace_back(variable);
  const Outcome outcome = run({"node", "-p", "6 * 7"}, here);
  EXPECT_EQ(outcome.out + outcome.err, "42\n");
  EXPECT_THAT(files_in(folder), IsEmpty());
  EXPECT_THAT(files_in(temporary), IsEmpty());
}

TEST_F(NodeCommands, AreComparedByFunctionWhateverTheTiers) {
  const Arguments work{script("paths.js"), "0.4"};
  output_of(record() + Arguments{"node", "--no-opt"} + work, here);
  output_of(record() + Arguments{"node", "--no-turbo-inlining"} + work, here);
  const std::string table =
      output_of({hotline_program(), "diff", "--stdio", data + ".old", data}, here);
  EXPECT_THAT(table, ContainsRegex("[0-9]%[^\n]*[0-9]%[^\n]* sumOfRoots *\n"));
  EXPECT_THAT(table, Not(ContainsRegex("[*^~]sumOfRoots")));
}

}  // namespace
}  // namespace hotline::test::node::launch

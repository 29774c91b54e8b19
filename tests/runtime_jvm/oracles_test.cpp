// Stacks beside what the JDK's own tools say: jstack of waiting threads, and javap of calls.

#include <map>
#include <regex>
#include <set>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "runtime_jvm/java_profile.h"

namespace hotline::test {
namespace {

class JdkOracles : public testing::TestWithParam<Jdk> {
 protected:
  void SetUp() override {
    NEEDS(sampling());
    NEEDS(file(debian_jdk() / "javac"));
    NEEDS(file(GetParam() / "java"));
  }
};

INSTANTIATE_TEST_SUITE_P(Installed, JdkOracles, testing::Values(debian_jdk()), name_of_jdk);
INSTANTIATE_TEST_SUITE_P(SlowNewer, JdkOracles, testing::Values(conda_jdk(21), conda_jdk(25)),
                         name_of_jdk);

// By thread, each as "NAME:LINE", innermost first.
std::map<std::string, Arguments> stacks_by_jstack(const Jdk& jdk, int pid) {
  const std::regex frame(R"(\tat ([^/(]*)(/0x[0-9a-f]+)?(\.[^(]*)?\([^:]*(:(\d+))?\))");
  std::map<std::string, Arguments> stacks;
  std::istringstream lines(output_of({jdk / "jstack", std::to_string(pid)}));
  std::smatch parts;
  for (std::string line, thread; std::getline(lines, line);) {
    if (line.starts_with('"')) thread = line.substr(1, line.find('"', 1) - 1);
    if (!std::regex_match(line, parts, frame)) continue;
    stacks[thread].push_back(parts.str(1) + parts.str(3) + ":" +
                             (parts[5].matched ? parts.str(5) : "0"));
  }
  return stacks;
}

TEST_P(JdkOracles, AttachedWaitingThreadsHaveTheStacksOfJstack) {
  const Subprocess waiters(GetParam().java({"Waiters", "100"}));
  ASSERT_TRUE(eventually([&] { return waiters.out() == "ready\n"; }));
  const Arguments threads{"sleeps", "waits", "parks", "locks", "accepts"};
  std::map<std::string, Arguments> expected;
  ASSERT_TRUE(eventually([&] {
    const auto earlier = std::exchange(expected, stacks_by_jstack(GetParam(), waiters.pid()));
    return earlier == expected;
  }));
  const JavaProfile profile(
      {"--wall", "-g", "-p", std::to_string(waiters.pid()), "--", "sleep", "0.5"});
  for (const std::string& thread : threads) {
    const auto longest = std::ranges::max_element(profile.stacks, {}, [&](const ShownStack& stack) {
      return stack.thread == thread && stack.frames.size() > 1 ? stack.weight : 0;
    });
    ASSERT_NE(longest, profile.stacks.end());
    Arguments shown;
    for (const ShownFrame& frame : longest->frames) {
      if (frame.is_java) shown.insert(shown.begin(), fmt::format("{}:{}", frame.name, frame.line));
    }
    EXPECT_GT(shown.size(), 9U) << thread;
    EXPECT_EQ(shown, expected[thread]) << longest->text();
  }
}

// With -Xrs, a JVM dies of the signal that its own tools attach by.
TEST_P(JdkOracles, AJvmThatIsStillStartingIsNamedAndUnharmed) {
  NEEDS(no_sanitizer());
  Subprocess starting(Arguments{"sh", "-c", "kill -STOP $$; exec \"$@\"", "sh"} +
                      GetParam().java({"-Xrs", "TwoPaths", "1"}));
  const std::string pid = std::to_string(starting.pid());
  ASSERT_TRUE(eventually([&] {
    return output_of({"cat", "/proc/" + pid + "/stat"}).find(") T ") != std::string::npos;
  }));
  const JavaProfile profile(
      {"-g", "-p", pid, "--", "sh", "-c", "kill -CONT " + pid + "; sleep 1.5"});
  const Outcome outcome = starting.wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out + outcome.err, "ready\n");
  EXPECT_GT(profile.percent_starting("TwoPaths.left", "TwoPaths.main"), 95) << profile.messages;
}

// What each line calls, as "CLASS.METHOD:LINE CALLEE".
std::set<std::string> calls_by_javap(const Jdk& jdk, const std::set<std::string>& classes) {
  std::istringstream lines(
      run(Arguments{jdk / "javap", "-p", "-c", "-l"} + Arguments(classes.begin(), classes.end()))
          .out);
  std::set<std::string> calls;
  std::string holder;
  std::string method;
  std::map<int, std::string> callees;
  std::map<int, int> starts;
  const auto end_method = [&] {
    for (const auto& [index, callee] : std::exchange(callees, {})) {
      const auto after = starts.upper_bound(index);
      if (after == starts.begin()) continue;
      calls.insert(fmt::format("{}.{}:{} {}", holder, method, std::prev(after)->second, callee));
    }
    starts.clear();
  };
  const std::regex class_line(R"((class|interface) ([^ <]+))");
  std::smatch parts;
  for (std::string line; std::getline(lines, line);) {
    const size_t indent = line.find_first_not_of(' ');
    if (indent <= 2) end_method();
    if (indent == 0 && std::regex_search(line, parts, class_line)) {
      holder = parts[2];
    } else if (indent == 2) {
      method = line.substr(0, line.find('('));
      method.erase(0, method.rfind(' ') + 1);
      method = method == holder ? "<init>" : method == "{};" ? "<clinit>" : method;
    } else if (line.find(": invoke") != std::string::npos) {
      std::string callee = line.substr(0, line.rfind(":("));
      callee.erase(0, callee.find_last_of(". ") + 1);
      std::erase(callee, '"');
      callees[std::stoi(line)] = callee;
    } else if (indent != std::string::npos && line.substr(indent).starts_with("line ")) {
      starts[std::stoi(line.substr(line.find(':') + 1))] = std::stoi(line.substr(indent + 5));
    }
  }
  return calls;
}

// Method handles are called by no name of their own, and generated classes have no lines.
std::vector<std::string> checkable_calls_in(const ShownStack& stack) {
  std::vector<std::string> calls;
  for (size_t index = 1; index < stack.frames.size(); ++index) {
    const ShownFrame& caller = stack.frames[index - 1];
    const ShownFrame& callee = stack.frames[index];
    if (caller.line == 0 || !callee.is_java || callee.name.ends_with("]") ||
        callee.name.starts_with("java.lang.invoke.") ||
        caller.name.starts_with("java.lang.invoke.")) {
      continue;
    }
    calls.push_back(fmt::format("{}:{} {}", caller.name, caller.line,
                                callee.name.substr(callee.name.rfind('.') + 1)));
  }
  return calls;
}

class JavacOracle : public JdkOracles {};

INSTANTIATE_TEST_SUITE_P(SlowAll, JavacOracle,
                         testing::Values(debian_jdk(), conda_jdk(21), conda_jdk(25)), name_of_jdk);

TEST_P(JavacOracle, EveryCallInItsStacksIsInItsBytecode) {
  const TempDir folder;
  std::string source = "import java.util.*;\nclass Large {\n";
  for (int number = 0; number < 1500; ++number) {
    source += fmt::format(
        "int m{0}(List<String> l) {{ return l.stream().map(s -> s + "
        "{0}).mapToInt(String::length).sum(); }}\n",
        number);
  }
  const JavaProfile profile(
      {"-g", "--", GetParam() / "javac", folder.write("Large.java", source + "}\n")});
  std::set<std::string> classes;
  for (const ShownStack& stack : profile.stacks) {
    for (const ShownFrame& frame : stack.frames) {
      if (frame.line != 0) classes.insert(frame.name.substr(0, frame.name.rfind('.')));
    }
  }
  const std::set<std::string> possible = calls_by_javap(GetParam(), classes);
  std::set<std::string> seen;
  std::set<std::string> impossible;
  const double percent_impossible =
      profile.percent_among("com.sun.tools.javac", [&](const ShownStack& stack) {
        bool has_impossible = false;
        for (const std::string& call : checkable_calls_in(stack)) {
          seen.insert(call);
          if (possible.contains(call)) continue;
          impossible.insert(call);
          has_impossible = true;
        }
        return has_impossible;
      });
  const double percent_cut = profile.percent_among("com.sun.tools.javac", &ShownStack::is_cut);
  fmt::print("{} distinct calls; {:.2f}% of stacks impossible, {:.2f}% cut\n", seen.size(),
             percent_impossible, percent_cut);
  EXPECT_GT(seen.size(), 1000U);
  EXPECT_LT(percent_impossible, 0.1) << testing::PrintToString(impossible);
  EXPECT_LT(percent_cut, 1) << profile.messages;
}

}  // namespace
}  // namespace hotline::test

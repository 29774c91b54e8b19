#include "runtime_jvm/java_profile.h"

#include <algorithm>
#include <sstream>

#include "base/file.h"

namespace hotline::test {
namespace {

// They are compiled once, for all tests that run side by side.
std::string folder_of_java_classes() {
  Arguments command{"flock",
                    ".",
                    "sh",
                    "-c",
                    R"([ -e .built ] || { "$@" && touch .built; })",
                    "sh",
                    debian_jdk() / "javac",
                    "-d",
                    "."};
  std::string sources;
  for (const std::string name : {"Compares", "Reloads", "Scenes", "TwoPaths", "Waiters"}) {
    command.push_back(source_path("tests/programs/runtimes/" + name + ".java"));
    sources += *read_file(command.back());
  }
  std::string folder =
      build_path("programs/java" + std::to_string(std::hash<std::string>()(sources)));
  std::filesystem::create_directories(folder);
  output_of(command, {folder});
  return folder;
}

// A frame is "\tADDRESS NAME (MODULE)", and then a line "  FILE:LINE".
std::vector<ShownStack> stacks_in_script(const std::string& script) {
  std::vector<ShownStack> stacks;
  std::istringstream lines(script);
  bool starts_sample = true;
  for (std::string line; std::getline(lines, line);) {
    if (line.empty()) {
      starts_sample = true;
    } else if (std::exchange(starts_sample, false)) {
      line.erase(line.find_last_not_of(' ') + 1);
      ShownStack& stack = stacks.emplace_back();
      std::istringstream(line) >> stack.thread;
      stack.weight = std::stod(line.substr(line.rfind(' ')));
    } else if (line.front() == '\t') {
      const size_t name = line.find(' ', line.find_first_not_of("\t ")) + 1;
      stacks.back().frames.push_back(
          {line.substr(name, line.rfind(" (") - name), "", 0, line.ends_with("([Java])")});
    } else if (const size_t colon = line.rfind(':');
               colon != std::string::npos && stacks.back().frames.back().is_java) {
      stacks.back().frames.back().file = line.substr(2, colon - 2);
      stacks.back().frames.back().line = std::stoi(line.substr(colon + 1));
    }
  }
  std::erase_if(stacks, [](const ShownStack& stack) { return stack.frames.empty(); });
  for (ShownStack& stack : stacks) std::ranges::reverse(stack.frames);
  return stacks;
}

}  // namespace

Arguments Jdk::java(const Arguments& arguments) const {
  // A small machine would get another collector, whose counted loops have no polls.
  return Arguments{*this / "java", "-XX:+UseG1GC", "-cp", folder_of_java_classes()} + arguments;
}

Jdk debian_jdk() { return {"Debian", "/usr/bin"}; }

Jdk conda_jdk(int version) {
  const std::string name = "jdk" + std::to_string(version);
  return {name, source_path("build/conda/" + name + "/bin")};
}

std::string ShownStack::text() const {
  std::string text;
  for (const ShownFrame& frame : frames) text.append(text.empty() ? "" : ";").append(frame.name);
  return text;
}

JavaProfile::JavaProfile(const Arguments& arguments, const RunOptions& options) {
  const TempDir folder;
  const Outcome recorded = run_hotline(
      Arguments{"record", "-N", "-F", "1000", "-o", folder / "java.data"} + arguments, options);
  EXPECT_EQ(recorded.status, 0) << recorded;
  messages = recorded.err;
  stacks = stacks_in_script(
      output_of({hotline_program(), "script", "-f", "-i", folder / "java.data", "--no-inline",
                 "--full-source-path", "-F", "comm,period,ip,sym,dso,srcline"}));
}

double JavaProfile::weight_of(const Test& test) const {
  double weight = 0;
  for (const ShownStack& stack : stacks) weight += test(stack) ? stack.weight : 0;
  return weight;
}

double JavaProfile::weight_with(std::string_view part) const {
  return weight_of([&](const ShownStack& stack) { return stack.has(part); });
}

double JavaProfile::percent_among(std::string_view whole, const Test& test) const {
  const double part = weight_of([&](const ShownStack& one) { return one.has(whole) && test(one); });
  return 100 * part / std::max(weight_with(whole), 1.0);
}

double JavaProfile::percent_starting(std::string_view whole, std::string_view start) const {
  return percent_among(whole, [&](const ShownStack& one) { return one.text().starts_with(start); });
}

}  // namespace hotline::test

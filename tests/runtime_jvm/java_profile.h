#pragma once

#include <functional>

#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::test {

struct Jdk {
  std::string name;
  std::string folder;  // Of its programs.

  std::string operator/(const std::string& program) const { return folder + "/" + program; }
  // The command that runs a class of tests/programs/runtimes/. It follows any options.
  Arguments java(const Arguments& arguments) const;
};

Jdk debian_jdk();
Jdk conda_jdk(int version);
inline std::string name_of_jdk(const testing::TestParamInfo<Jdk>& info) { return info.param.name; }
inline std::ostream& operator<<(std::ostream& stream, const Jdk& jdk) { return stream << jdk.name; }

struct ShownFrame {
  std::string name;
  std::string file;
  int line = 0;
  bool is_java = false;
};

struct ShownStack {
  std::string thread;
  double weight = 0;
  std::vector<ShownFrame> frames;  // Outermost first.

  // "Main.main;Main.work;deflate"
  std::string text() const;
  bool has(std::string_view part) const { return text().find(part) != std::string::npos; }
  bool is_cut() const { return frames.front().name == "[truncated]"; }
};

// A recording, as `hotline script` shows it.
struct JavaProfile {
  using Test = std::function<bool(const ShownStack&)>;

  // `arguments` are those of `hotline record`.
  explicit JavaProfile(const Arguments& arguments, const RunOptions& options = {});

  double weight_of(const Test& test) const;
  double weight_with(std::string_view part) const;
  // The percentage of the stacks with `whole` in them that also pass the test. Zero if there are
  // none.
  double percent_among(std::string_view whole, const Test& test) const;
  // The percentage of the stacks with `whole` in them that start with `start`.
  double percent_starting(std::string_view whole, std::string_view start) const;

  std::string messages;
  std::vector<ShownStack> stacks;
};

}  // namespace hotline::test

#pragma once

#include <string>

#include "base/integers.h"
#include "support/programs.h"
#include "support/sample_counts.h"

namespace hotline::test::faults {

inline std::string burn() { return build_program("capture/burn.c"); }

// A program in faults/, with the two builds of plugin.c as its arguments.
inline Arguments with_plugins(const std::string& source) {
  const auto plugin = [](const std::string& name) {
    return build_program("faults/plugin.c",
                         {.flags = {"-O2", "-shared", "-fPIC", "-DNAME=" + name}});
  };
  return {build_program("faults/" + source), plugin("first_plugin"), plugin("other_plugin")};
}

inline bool comes_to_say(const Subprocess& process, const std::string& line) {
  return eventually([&] { return process.out().ends_with(line + "\n"); });
}

inline Arguments hotline_with(const Arguments& arguments) {
  return Arguments{hotline_program()} + arguments;
}

inline SampleCounts rows_in(const std::string& recording, const std::string& keys,
                            const RunOptions& options = {}) {
  return count_samples(hotline_with({"report", "-i", recording}), keys, options);
}

// The number after "lost " in what `record` said; 0 if it said none.
inline u64 losses_told(const std::string& said) {
  const size_t at = said.find("lost ");
  return at == std::string::npos ? 0 : std::stoull(said.substr(at + 5));
}

}  // namespace hotline::test::faults

// A real program from the distribution, against perf's unwinder.

#include <iostream>

#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::test::python_test {

// The frames of each sample, as `script` prints them.
std::vector<Arguments> user_stacks(const std::string& profiler, const std::string& recording) {
  const std::string script =
      output_of({profiler, "script", "-i", recording, "-F", "tid,ip,sym", "--no-inline"});
  std::vector<Arguments> stacks;
  for (std::string_view rest = script; !rest.empty();) {
    const std::string_view line = take_line(rest);
    if (line.starts_with('\t')) {
      stacks.back().emplace_back(trim(line));
    } else if (!line.empty()) {
      stacks.emplace_back();
    }
  }
  return stacks;
}

Arguments addresses_of(const Arguments& frames) {
  Arguments addresses;
  for (const std::string& frame : frames) addresses.push_back(frame.substr(0, frame.find(' ')));
  return addresses;
}

TEST(PythonStacks, AgreeWithPerfWhereverItReachesTheRoot) {
  NEEDS(sampling());
  NEEDS(program("perf"));
  NEEDS(file("/usr/bin/python3.11"));
  const TempDir folder;
  const std::string recording = folder / "perf.data";
  output_of({"perf", "record", "-N", "-m", "1024", "-e", "cpu-clock:u", "-F", "1000",
             "--call-graph", "dwarf", "-o", recording, "--", "/usr/bin/python3.11",
             source_path("bench/workloads/python_work.py"), "1.5"});

  const std::vector<Arguments> ours = user_stacks(hotline_program(), recording);
  const std::vector<Arguments> theirs = user_stacks("perf", recording);
  ASSERT_EQ(ours.size(), theirs.size());
  size_t complete = 0;
  size_t alike = 0;
  std::string difference;
  for (size_t index = 0; index < ours.size(); ++index) {
    if (theirs[index].empty() || !theirs[index].back().ends_with(" _start")) continue;
    ++complete;
    if (addresses_of(ours[index]) == addresses_of(theirs[index])) {
      ++alike;
    } else {
      difference = testing::PrintToString(std::pair(ours[index], theirs[index]));
    }
  }
  std::cout << alike << " of the " << complete << " stacks that perf completes agree\n";
  EXPECT_GT(complete, 500);
  EXPECT_GE(alike * 100, complete * 99) << difference;
}

}  // namespace hotline::test::python_test

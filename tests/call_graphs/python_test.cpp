// A real program from the distribution, against perf's unwinder.

#include <iostream>
#include <map>

#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::test::python_test {

// The frames of each sample, as `script` prints them.
std::vector<Arguments> user_stacks(const std::string& profiler, const std::string& recording) {
  const std::string script =
      output_of({profiler, "script", "-i", recording, "-F", "tid,ip,sym,dso", "--no-inline"});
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

std::string address_of(const std::string& frame) { return frame.substr(0, frame.find(' ')); }

// By objdump. A caller's address is that of the last byte of its instruction, in its file.
bool is_at_a_jump(const std::string& frame) {
  static std::map<std::string, bool> known;
  const auto [entry, is_new] = known.try_emplace(frame);
  const u64 end = *parse_hex(address_of(frame)) + 1;
  const std::string file = frame.substr(frame.rfind('(') + 1, frame.size() - frame.rfind('(') - 2);
  for (const int length : {5, 2, 6, 3}) {
    if (!is_new || entry->second) break;
    const std::string listing =
        output_of({"objdump", "-D", "-b", "binary", "-m", "i386:x86-64", "--no-show-raw-insn",
                   "--start-address=" + std::to_string(end - length),
                   "--stop-address=" + std::to_string(end), file});
    entry->second = testing::Value(listing, testing::ContainsRegex(">:\n[ 0-9a-f]+:\tj[^\n]*\n$"));
  }
  return entry->second;
}

// hotline also has the callers that left by a tail call.
bool agree(const Arguments& ours, const Arguments& theirs) {
  size_t matched = 0;
  for (const std::string& frame : ours) {
    if (matched < theirs.size() && address_of(frame) == address_of(theirs[matched])) {
      ++matched;
    } else if (!is_at_a_jump(frame)) {
      return false;
    }
  }
  return matched == theirs.size();
}

TEST(PythonStacks, AgreeWithPerfWhereverItReachesTheRoot) {
  NEEDS(sampling());
  NEEDS(program("perf"));
  NEEDS(file(debian_python()));
  const TempDir folder;
  const std::string recording = folder / "perf.data";
  output_of({"perf", "record", "-N", "-m", "1024", "-e", "cpu-clock:u", "-F", "1000",
             "--call-graph", "dwarf", "-o", recording, "--", debian_python(),
             source_path("bench/workloads/python_work.py"), "1.5"});

  const std::vector<Arguments> ours = user_stacks(hotline_program(), recording);
  const std::vector<Arguments> theirs = user_stacks("perf", recording);
  ASSERT_EQ(ours.size(), theirs.size());
  size_t complete = 0;
  size_t alike = 0;
  std::string difference;
  for (size_t index = 0; index < ours.size(); ++index) {
    if (theirs[index].empty() || theirs[index].back().find(" _start (") == std::string::npos)
      continue;
    ++complete;
    if (agree(ours[index], theirs[index])) {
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

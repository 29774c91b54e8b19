#pragma once

#include <algorithm>
#include <filesystem>
#include <regex>
#include <string>

#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::test::node {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// The percentages of the rows that match a regular expression.
inline std::vector<double> shares_of(std::string_view report, const std::string& pattern) {
  const std::regex row("^ *([0-9.]+)% .*" + pattern);
  std::vector<double> shares;
  while (!report.empty()) {
    std::string line;
    std::ranges::unique_copy(take_line(report), std::back_inserter(line),
                             [](char one, char next) { return one == ' ' && next == ' '; });
    line.resize(std::min<size_t>(line.size(), 300));
    if (std::smatch match; std::regex_search(line, match, row))
      shares.push_back(std::stod(match[1]));
  }
  return shares;
}

inline double share_of(std::string_view report, const std::string& pattern) {
  double sum = 0;
  for (const double share : shares_of(report, pattern)) sum += share;
  return sum;
}

inline Arguments files_in(const TempDir& folder) {
  Arguments names;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    names.push_back(entry.path().filename());
  }
  return names;
}

// The program's folder, the home and TMPDIR are apart, so that whatever is left in one shows.
class NodeFixture : public testing::Test {
 protected:
  void SetUp() override { NEEDS(sampling()); }

  // It is a copy that any user may read.
  std::string script(const std::string& name) const {
    std::filesystem::copy_file(source_path("tests/programs/node/" + name), home / name,
                               std::filesystem::copy_options::skip_existing);
    return home / name;
  }
  Arguments record(const Arguments& options = {}) const {
    return Arguments{hotline_program(), "record", "-e", "cpu-clock:u", "-F", "1000", "-o", data} +
           options + Arguments{"--"};
  }
  std::string report(const std::string& keys) const {
    return read({"report", "--stdio", "--no-children", "-g", "none", "-s", keys});
  }
  std::string read(const Arguments& arguments) const {
    return output_of(Arguments{hotline_program()} + arguments + Arguments{"-i", data}, here);
  }

  const TempDir folder;
  const TempDir home;
  const TempDir temporary;
  const std::string data = home / "perf.data";
  RunOptions here{.folder = folder.path(),
                  .environment = {"HOME=" + home.path(), "TMPDIR=" + temporary.path()}};
};

}  // namespace hotline::test::node

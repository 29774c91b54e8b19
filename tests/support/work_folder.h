#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "support/requirements.h"
#include "support/sample_counts.h"

namespace hotline::test {

// For tests that sample, and run several commands in one folder, which is also their home.
class InWorkFolder : public testing::Test {
 protected:
  void SetUp() override { NEEDS(sampling()); }

  Outcome hotline(const Arguments& arguments) const { return run_hotline(arguments, here); }
  std::string output(const Arguments& arguments) const {
    return output_of(Arguments{hotline_program()} + arguments, here);
  }
  SampleCounts rows(const std::string& file, const std::string& keys = "sym",
                    const std::string& tool = hotline_program()) const {
    return count_samples({tool, "report", "-i", file}, keys, here);
  }

  // Those like perf.data.2027010410302542, oldest first.
  std::vector<std::string> dated_files() const {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
      const std::string name = entry.path().filename();
      if (name.starts_with("perf.data.2") && name.size() == 26) names.push_back(name);
    }
    std::ranges::sort(names);
    return names;
  }

  TempDir folder;
  RunOptions here{.folder = folder.path(), .environment = {"HOME=" + folder.path()}};
};

}  // namespace hotline::test
